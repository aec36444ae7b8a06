package io.graphene.internal.engine;

import io.graphene.internal.mux.Link;
import java.util.function.Function;

/** What a client's engine needs from its transport, beside a thread and a clock. */
public interface Network extends Driver {
  /** Returns how many addresses lead to the service. */
  int addresses();

  /**
   * Starts to connect to one of the addresses. Later, never from inside this call, the connection
   * hears {@link ClientConnection#opened} or {@link Connection#lost}.
   */
  ClientConnection connect(int address, Function<Link, ClientConnection> connection);

  /** Has {@link ClientEngine#tick} called at this time, or before. */
  void wakeAt(long time);
}
