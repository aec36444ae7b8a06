package io.graphene.internal.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Runs a task on its caller's thread while that is harmless, and otherwise on a pool. Waking a
 * worker and then the caller again costs a lone handshake a tenth of its time. It is harmless when
 * recent tasks were all short, none is waiting, and they leave the caller half of its time.
 */
public final class QuickLane implements Executor {
  private static final long SHORT = MILLISECONDS.toNanos(1);

  /** How many short tasks in a row earn trust. A cold JVM's first ones are never short. */
  private static final int PROOF = 16;

  private final Executor pool;
  private final LongSupplier clock;
  private final AtomicInteger pooled = new AtomicInteger();
  private final AtomicInteger shortInARow = new AtomicInteger();
  private volatile long restUntil;

  /** Creates a lane beside this pool. */
  public QuickLane(Executor pool) {
    this(pool, System::nanoTime);
  }

  QuickLane(Executor pool, LongSupplier clock) {
    this.pool = pool;
    this.clock = clock;
    this.restUntil = clock.getAsLong();
  }

  @Override
  public void execute(Runnable task) {
    if (shortInARow.get() >= PROOF && pooled.get() == 0 && clock.getAsLong() - restUntil >= 0) {
      long took = time(task);
      restUntil = clock.getAsLong() + took;
      return;
    }
    pooled.incrementAndGet();
    try {
      pool.execute(() -> {
        try {
          time(task);
        } finally {
          pooled.decrementAndGet();
        }
      });
    } catch (RejectedExecutionException e) {
      pooled.decrementAndGet();
      throw e;
    }
  }

  private long time(Runnable task) {
    long start = clock.getAsLong();
    task.run();
    long took = clock.getAsLong() - start;
    shortInARow.updateAndGet(count -> took < SHORT ? Math.min(count + 1, PROOF) : 0);
    return took;
  }
}
