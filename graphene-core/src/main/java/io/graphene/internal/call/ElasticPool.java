package io.graphene.internal.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that may block, on no more threads than they turn out to need. A thread that takes a
 * task wakes one more if others still wait, so a burst costs its sender one wake-up. The thread
 * that rested last is woken first, while its caches are warm.
 */
public final class ElasticPool implements Executor, AutoCloseable {
  private final ThreadPoolExecutor threads;
  private final int maxThreads;
  private final int maxWaiting;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private int serving;
  private boolean summoned;

  /** Creates a pool of daemon threads, which holds none while it is idle. */
  public ElasticPool(String name, int maxThreads, int maxWaiting) {
    this.maxThreads = maxThreads;
    this.maxWaiting = maxWaiting;
    // The count of those serving bounds it.
    this.threads =
        new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 30, SECONDS, new SynchronousQueue<>(), Workers.daemons(name));
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      if (waiting.size() >= maxWaiting) {
        throw new RejectedExecutionException(maxWaiting + " tasks are waiting");
      }
      waiting.add(task);
    }
    summon();
  }

  /** Lets each thread end as soon as it has nothing to do. */
  @Override
  public void close() {
    threads.setKeepAliveTime(1, NANOSECONDS);
  }

  private void summon() {
    synchronized (this) {
      if (summoned || serving == maxThreads || waiting.isEmpty()) {
        return;
      }
      summoned = true;
      serving++;
    }
    try {
      threads.execute(this::serve);
    } catch (OutOfMemoryError noMoreThreads) {
      // The system's limit on threads is lower than ours. Those that are serving take the rest.
      synchronized (this) {
        summoned = false;
        serving--;
      }
    }
  }

  private void serve() {
    for (Runnable task = next(true); task != null; task = next(false)) {
      summon();
      try {
        task.run();
      } catch (RuntimeException | Error failure) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
      }
      // One task's interrupt is not meant for the next.
      Thread.interrupted();
    }
  }

  private synchronized @Nullable Runnable next(boolean arriving) {
    summoned &= !arriving;
    Runnable task = waiting.poll();
    if (task == null) {
      serving--;
    }
    return task;
  }
}
