package io.graphene.client.internal.stream;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Bytes in order. Small pieces are packed together, so that its memory stays in proportion to its
 * size however the bytes were cut up. It is not safe for many threads.
 */
sealed class ByteQueue permits SendBuffer {
  private static final int LARGE = 8 * 1024;
  private static final int MIN_CHUNK = 256;

  private final Deque<ByteBuf> chunks = new ArrayDeque<>(2);

  // The last chunk, if it is the queue's own and so may be added to.
  private @Nullable ByteBuf tail;
  private int size;

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Copies bytes onto the heap, where they need no release. */
  void add(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      if (tail == null || !tail.isWritable()) {
        int capacity = Math.max(bytes.remaining(), Math.max(MIN_CHUNK, Math.min(size, LARGE)));
        tail = Unpooled.wrappedBuffer(new byte[capacity]).clear();
        chunks.add(tail);
      }
      int count = Math.min(bytes.remaining(), tail.writableBytes());
      tail.writeBytes(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
      size += count;
    }
  }

  /** Takes ownership of a buffer, and keeps it uncopied if it is large and mostly full. */
  void add(ByteBuf bytes) {
    int count = bytes.readableBytes();
    if (count >= LARGE && count >= bytes.capacity() / 4) {
      chunks.add(bytes);
      tail = null;
      size += count;
    } else {
      add(bytes.nioBuffer());
      bytes.release();
    }
  }

  /** Moves as many bytes as fit into {@code target}, and returns how many that was. */
  int moveTo(ByteBuffer target) {
    int total = Math.min(size, target.remaining());
    int limit = target.limit();
    for (int left = total; left > 0; ) {
      ByteBuf head = chunks.element();
      int count = Math.min(left, head.readableBytes());
      head.readBytes(target.limit(target.position() + count));
      left -= count;
      size -= count;
      if (!head.isReadable()) {
        remove().release();
      }
    }
    target.limit(limit);
    return total;
  }

  /** Removes the first chunk, which the caller must release. */
  ByteBuf remove() {
    ByteBuf head = chunks.remove();
    size -= head.readableBytes();
    if (chunks.isEmpty()) {
      tail = null;
    }
    return head;
  }

  /** Drops everything, and returns how many bytes that was. */
  int clear() {
    int dropped = size;
    while (!chunks.isEmpty()) {
      remove().release();
    }
    return dropped;
  }
}
