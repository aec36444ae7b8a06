package io.graphene.cfe.internal.pool;

import io.graphene.internal.wire.Message;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** Asks an instance for its route and health. */
public interface Prober {
  /**
   * Sends one probe. The future ends by itself, and a failure's message says what went wrong.
   * {@link io.graphene.Reason#OVERLOADED} means that the probe could not be sent, which says
   * nothing about the instance.
   */
  CompletableFuture<Message.Exp> probe(InetSocketAddress address);
}
