package io.graphene.internal.datagram;

import io.graphene.internal.engine.Driver;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;

/** What an {@link Endpoint} needs from its socket, beside a thread and a clock. */
public interface Port extends Driver {
  /** Copies a datagram, to leave no later than the next {@link #flush}. It may be lost. */
  void send(Slice datagram, InetSocketAddress to);

  /** Lets go of the datagrams that were held back to leave together. */
  void flush();

  /** Returns an address as HOST:PORT. */
  String describe(InetSocketAddress address);

  /** Has {@link Endpoint#wake} called at this time, or before. */
  void wakeAt(long time);
}
