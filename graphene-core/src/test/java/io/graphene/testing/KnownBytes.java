package io.graphene.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongConsumer;

/** Any amount of bytes that a reader can check as they come. */
public final class KnownBytes {
  // A prime period, so that no buffer's worth of bytes can be lost, repeated or swapped unseen.
  private static final int PERIOD = 1_000_003;
  private static final int STEP = 64 * 1024;
  private static final byte[] CYCLE = new byte[PERIOD];

  static {
    new Random(1).nextBytes(CYCLE);
  }

  private KnownBytes() {}

  /** Writes the first {@code count} bytes. */
  public static void write(OutputStream out, long count) throws IOException {
    write(out, count, written -> {});
  }

  /** Writes the first {@code count} bytes, and reports the size of each piece. */
  public static void write(OutputStream out, long count, LongConsumer written) throws IOException {
    for (long done = 0; done < count; ) {
      int at = (int) (done % PERIOD);
      int length = (int) Math.min(count - done, Math.min(STEP, PERIOD - at));
      out.write(CYCLE, at, length);
      done += length;
      written.accept(length);
    }
  }

  /** Reads to the end, checks every byte, and returns how many there were. */
  public static long check(InputStream in) throws IOException {
    byte[] buffer = new byte[STEP];
    for (long done = 0; ; ) {
      int at = (int) (done % PERIOD);
      int length = in.read(buffer, 0, Math.min(STEP, PERIOD - at));
      if (length < 0) {
        return done;
      }
      if (!Arrays.equals(buffer, 0, length, CYCLE, at, at + length)) {
        throw new AssertionError("a byte is wrong, at or just after " + done);
      }
      done += length;
    }
  }
}
