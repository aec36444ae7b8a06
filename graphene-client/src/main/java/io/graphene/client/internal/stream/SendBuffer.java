package io.graphene.client.internal.stream;

import java.nio.ByteBuffer;

/**
 * A stream's bytes that have yet to be sealed. Its room follows the peer's credit, so only a stream
 * that is moving has much. It is not safe for many threads.
 */
final class SendBuffer extends ByteQueue {
  private static final int LEAST_ROOM = 64 * 1024;
  private static final int MOST_ROOM = 512 * 1024;

  private int room = LEAST_ROOM;
  private boolean midWrite;

  boolean hasRoom() {
    return size() < room;
  }

  /** Returns whether the last write left some of its bytes with the writer. */
  boolean isMidWrite() {
    return midWrite;
  }

  /** Copies as many bytes as there is room for, and returns how many that was. */
  int write(ByteBuffer bytes) {
    int count = Math.max(0, Math.min(bytes.remaining(), room - size()));
    midWrite = count < bytes.remaining();
    add(bytes.slice(bytes.position(), count));
    bytes.position(bytes.position() + count);
    return count;
  }

  /** Fills a record, and returns whether to wake the writer. */
  boolean pull(ByteBuffer target, long credit) {
    moveTo(target);
    room = (int) Math.max(LEAST_ROOM, Math.min(credit, MOST_ROOM));
    // Waking the writer for every record would cost more than the records do.
    return size() <= room / 2;
  }
}
