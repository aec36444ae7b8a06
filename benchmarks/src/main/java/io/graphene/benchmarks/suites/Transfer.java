package io.graphene.benchmarks.suites;

import io.graphene.internal.crypto.Secret;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Sends bytes one way over an open connection, and waits for the receiver's checksum of them. They
 * go in blocks that each start with their length, and an empty block ends a transfer.
 */
record Transfer(InputStream in, OutputStream out) {
  private static final int BLOCK = 250_000;
  private static final byte[] FULL =
      ByteBuffer.wrap(Secret.randomBytes(4 + BLOCK)).putInt(0, BLOCK).array();

  /** One transfer, which fell short of the size asked for if it ran out of time. */
  record Result(long bytes, long nanos) {
    double megabytesPerSecond() {
      return 1000.0 * bytes / nanos;
    }
  }

  /** Receives transfers until the connection ends. */
  void receive() throws IOException {
    byte[] buffer = new byte[BLOCK];
    CRC32C checksum = new CRC32C();
    while (in.readNBytes(buffer, 0, 4) == 4) {
      int length = ByteBuffer.wrap(buffer).getInt();
      checksum.update(buffer, 0, in.readNBytes(buffer, 0, length));
      if (length == 0) {
        out.write(ByteBuffer.allocate(8).putLong(checksum.getValue()).array());
        out.flush();
        checksum.reset();
      }
    }
  }

  /** Repeats a transfer for about this long, and at least once. Returns the median by speed. */
  Result median(long size, Duration time, Duration cap) throws IOException {
    List<Result> results = new ArrayList<>();
    long start = System.nanoTime();
    do {
      results.add(send(size, cap));
    } while (System.nanoTime() - start < time.toNanos());
    results.sort(Comparator.comparingDouble(Result::megabytesPerSecond));
    return results.get(results.size() / 2);
  }

  private Result send(long size, Duration cap) throws IOException {
    CRC32C checksum = new CRC32C();
    long start = System.nanoTime();
    long sent = 0;
    for (; sent < size && System.nanoTime() - start < cap.toNanos(); sent += BLOCK) {
      out.write(FULL);
      checksum.update(FULL, 4, BLOCK);
    }
    out.write(new byte[4]);
    out.flush();
    if (new DataInputStream(in).readLong() != checksum.getValue()) {
      throw new IOException("the bytes that arrived are not those that were sent");
    }
    return new Result(sent, System.nanoTime() - start);
  }
}
