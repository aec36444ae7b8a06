package io.graphene.internal.crypto;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Goes over to faster code that is slow to load. It loads in the background, and only once there
 * has been enough work, so a short command never pays for it and no caller ever waits.
 */
final class Changeover {
  private final AtomicLong workLeft;
  private final Executor background;
  private final BooleanSupplier load;
  private volatile boolean loaded;

  Changeover(long patience, Executor background, BooleanSupplier load) {
    this.workLeft = new AtomicLong(patience);
    this.background = background;
    this.load = load;
  }

  /** Counts some work, and returns whether the faster code can do it. */
  boolean isReadyFor(long work) {
    if (workLeft.get() > 0) {
      long before = workLeft.getAndAdd(-work);
      if (before > 0 && before <= work) {
        background.execute(() -> loaded = load.getAsBoolean());
      }
    }
    return loaded;
  }
}
