package io.graphene.cfe.internal.tcp;

import io.graphene.internal.wire.MessageType;
import io.netty.buffer.ByteBuf;

/** Follows where the messages in a byte stream end, by their lengths alone. */
final class Boundaries {
  private static final int LENGTH_BITS = 0xffffff;

  private int header;
  private int headerBytes;
  private int bodyLeft;
  private boolean sawWhole;

  /** Returns whether a message has just ended. */
  boolean isAfterMessage() {
    return sawWhole && headerBytes == 0;
  }

  /**
   * Passes over readable bytes from {@code start} to the next end, and returns where it stopped.
   */
  int skipMessage(ByteBuf bytes, int start) {
    int at = start;
    while (headerBytes < MessageType.HEADER) {
      if (at == bytes.writerIndex()) {
        return at;
      }
      header = header << 8 | bytes.getUnsignedByte(at++);
      headerBytes++;
      bodyLeft = header & LENGTH_BITS;
    }
    int count = Math.min(bodyLeft, bytes.writerIndex() - at);
    bodyLeft -= count;
    if (bodyLeft == 0) {
      headerBytes = 0;
      sawWhole = true;
    }
    return at + count;
  }
}
