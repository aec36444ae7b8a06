package io.graphene.internal.mux;

import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;

/** A connection's transport, as the engine sees it. No method calls back into the engine. */
public interface Link {
  /** Copies one whole message, to leave with the current flush. */
  void send(Slice message);

  /** Returns the connection's record layer, which sends REQ or RES. It is asked once. */
  default Records records(MessageType sends) {
    return new OrderedRecords(this, sends);
  }

  /** Returns whether there is room for more. The transport flushes again when there next is. */
  boolean isWritable();

  /** Asks for one flush soon, after the work that is already waiting. */
  void requestFlush();

  /** Closes once all that was sent has left, and gives the peer a moment to read it. */
  void close();

  /** Closes now. */
  void abort();

  /** Returns whether the far end is known to be on this host. */
  default boolean isLocal() {
    return false;
  }

  /** Names the far end, for messages. */
  String remote();
}
