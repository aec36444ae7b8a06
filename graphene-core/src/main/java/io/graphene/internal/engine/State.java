package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;

/** One stage of a connection. Throwing a {@link GrapheneException} ends the connection. */
interface State {
  /** Takes the next message. */
  void receive(Message message);

  /** Takes a group of frames that has been authenticated. Only a stage with keys gets any. */
  default void receiveFrames(Slice frames) {
    throw Reader.malformed("a record is out of place");
  }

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
