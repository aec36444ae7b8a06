package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Message;

/** One stage of a connection. Throwing a {@link GrapheneException} ends the connection. */
interface State {
  /** Takes the next message. */
  void receive(Message message);

  /** Sends what is ready. */
  default void flush() {}

  /** Checks timers and the standing of keys. */
  void tick(long now);

  /** Returns whether this stage is about to end the connection itself, with a better reason. */
  default boolean outlivesTransport() {
    return false;
  }

  /** Lets go of everything, once. If {@code tellPeer}, it first says why. */
  void end(GrapheneException why, boolean tellPeer);
}
