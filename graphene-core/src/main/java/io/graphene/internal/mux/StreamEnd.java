package io.graphene.internal.mux;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The local owner of a byte stream, which holds its buffers. Every method runs on the connection's
 * thread and must not block or throw. It may call the {@link MuxStream} back.
 */
public interface StreamEnd {
  /** Says that the stream is open. This comes before all else, unless it never opens. */
  void opened(MuxStream stream);

  /** Returns how many bytes are ready to send. */
  int pending();

  /** Fills all of {@code target} with the next bytes to send. */
  void pull(ByteBuffer target);

  /** Takes bytes, which are valid only during this call. See {@link MuxStream#consumed}. */
  void received(Slice bytes);

  /** Takes an unreliable datagram, whose bytes are valid only during this call. */
  default void datagram(Slice bytes) {}

  /** Says that the peer has ended its half, and that all of its bytes have arrived. */
  void peerEnded();

  /** Says, once and last, that the stream is over: cleanly if {@code failure} is null. */
  void closed(@Nullable GrapheneException failure);
}
