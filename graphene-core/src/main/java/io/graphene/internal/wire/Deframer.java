package io.graphene.internal.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a byte stream into messages. Its buffer grows with the bytes that have really arrived. */
public final class Deframer {
  private static final int SMALL = 64;

  private byte[] buffer = new byte[MessageType.HEADER];
  private int size;

  /**
   * Takes bytes up to the end of the next message, and returns it if it is whole. A REQ or RES is
   * valid until the next call.
   */
  public @Nullable Message next(ByteBuffer input) {
    fill(input, MessageType.HEADER);
    if (size < MessageType.HEADER) {
      if (size > 0) {
        // One byte is enough to tell a stranger, who may send no more.
        MessageType.of(buffer[0]);
      }
      return null;
    }
    int whole = MessageType.HEADER + MessageType.bodyLength(ByteBuffer.wrap(buffer).getInt());
    fill(input, whole);
    if (size < whole) {
      return null;
    }
    size = 0;
    return Message.decode(new Slice(buffer, 0, whole));
  }

  /** Returns whether part of a message has arrived. */
  public boolean midMessage() {
    return size > 0;
  }

  /** Gives up a large buffer that is not in use, so that idle connections stay small. */
  public void trim() {
    if (size == 0 && buffer.length > SMALL) {
      buffer = new byte[MessageType.HEADER];
    }
  }

  private void fill(ByteBuffer input, int goal) {
    int count = Math.min(goal - size, input.remaining());
    if (count <= 0) {
      return;
    }
    if (size + count > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(goal, 2 * (size + count)));
    }
    input.get(buffer, size, count);
    size += count;
  }
}
