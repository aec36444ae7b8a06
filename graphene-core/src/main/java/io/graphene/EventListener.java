package io.graphene;

import org.jspecify.annotations.Nullable;

/**
 * Hears what a client or server does, for metrics. It is called on event loops, and must neither
 * block nor throw.
 */
public interface EventListener {
  /** Hears nothing. */
  EventListener NONE = new EventListener() {};

  /** A handshake ended: in success if {@code failure} is null. */
  default void handshake(@Nullable Reason failure) {}

  /** A reconnection found its session, or did not. */
  default void reconnection(boolean resumed) {}

  /** A call ended: with a response if {@code failure} is null. */
  default void call(long nanos, @Nullable Reason failure) {}

  /** A connection ended. A server does not report those on which nothing arrived. */
  default void connectionEnded(Reason reason) {}
}
