package io.graphene.benchmarks.wide;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Counts the calls that a crowd of callers completes, and keeps the first failure. */
final class Meter {
  private static final long PATIENCE = SECONDS.toNanos(40);

  private final byte[] body;
  private Mark latest = new Mark(System.nanoTime(), 0);
  private @Nullable Throwable failure;
  private volatile boolean over;

  private record Mark(long time, double calls) {}

  Meter(int size) {
    body = new byte[size];
    new Random(size).nextBytes(body);
  }

  /** Returns what every caller sends. */
  byte[] body() {
    return body;
  }

  /** Returns whether callers should stop. Failures from then on are of their being stopped. */
  boolean isOver() {
    return over;
  }

  /** Counts a call, if its response is the body. */
  void echoed(byte[] response) {
    echoed(0, response, response.length);
  }

  /** Counts part of a call, if these bytes are the body's from this position. */
  void echoed(int position, byte[] bytes, int length) {
    if (!Arrays.equals(body, position, position + length, bytes, 0, length)) {
      throw new IllegalStateException("a response differs from its request");
    }
    count(body.length == 0 ? 1 : length / (double) body.length);
  }

  synchronized void count(double calls) {
    latest = new Mark(System.nanoTime(), latest.calls + calls);
  }

  synchronized void fail(Throwable cause) {
    if (failure == null && !over) {
      failure = cause;
    }
  }

  /** Lets the callers warm up, times them, and stops them. Returns the microseconds for a call. */
  double measure(Duration warmUp, Duration time) throws InterruptedException {
    try {
      Mark from = after(latest(), warmUp, 1);
      Mark to = after(from, time, 2);
      return (to.time - from.time) / 1e3 / (to.calls - from.calls);
    } finally {
      over = true;
    }
  }

  private Mark after(Mark start, Duration time, int calls) throws InterruptedException {
    Thread.sleep(time.toMillis());
    Mark now = latest();
    for (;
        now.calls - start.calls < calls || now.time - start.time < time.toNanos();
        now = latest()) {
      if (System.nanoTime() - start.time > PATIENCE) {
        throw new IllegalStateException("the calls have stalled");
      }
      Thread.sleep(5);
    }
    return now;
  }

  private synchronized Mark latest() {
    if (failure != null) {
      throw new IllegalStateException("a call failed: " + failure, failure);
    }
    return latest;
  }
}
