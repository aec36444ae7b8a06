package io.graphene.cfe.internal.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * When to repeat a check: one at a time, each second, and up to ten times a second while someone
 * waits for a fresh verdict.
 */
final class Schedule {
  private static final long USUAL = SECONDS.toNanos(1);
  private static final long HURRIED = MILLISECONDS.toNanos(100);

  private boolean running;
  private long startedAt;
  private boolean hasVerdict;
  private long verdictAt;

  Schedule(long now) {
    this.startedAt = now - USUAL;
  }

  /** Returns whether a check is due, and if so counts it as begun. */
  boolean begin(long now, boolean hurry) {
    if (running || now - startedAt < (hurry ? HURRIED : USUAL)) {
      return false;
    }
    running = true;
    startedAt = now;
    return true;
  }

  /** Ends a check, which may have left the matter in doubt. */
  void finish(boolean conclusive) {
    running = false;
    if (conclusive) {
      hasVerdict = true;
      verdictAt = startedAt;
    }
  }

  /** Returns whether a check that began after this time has reached a verdict. */
  boolean hasVerdictSince(long time) {
    return hasVerdict && verdictAt - time > 0;
  }
}
