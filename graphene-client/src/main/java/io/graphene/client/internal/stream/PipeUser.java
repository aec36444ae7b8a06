package io.graphene.client.internal.stream;

import io.graphene.internal.wire.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;

/** Whoever reads and writes a {@link Pipe}. */
interface PipeUser {
  /** Says that there may be bytes to read, room to write, or an end. */
  void changed();

  /** Says only that there are bytes to read. */
  default void filled() {
    changed();
  }

  /** Says only that there is room to write. */
  default void drained() {
    changed();
  }

  /** Takes bytes straight from the connection, on the loop, or returns false to queue them. */
  default boolean offer(Slice bytes) {
    return false;
  }

  /** Returns offered bytes in a buffer that a socket can send as it is. */
  static ByteBuf copy(Slice bytes, ByteBufAllocator allocator) {
    return allocator
        .ioBuffer(bytes.length())
        .writeBytes(bytes.array(), bytes.offset(), bytes.length());
  }
}
