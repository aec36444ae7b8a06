package io.graphene.internal.call;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Bounded pools of daemon threads, for work that must stay off the event loops. */
public final class Workers {
  private Workers() {}

  /** Returns a pool that refuses work once its queue is full, and holds no thread while idle. */
  public static ExecutorService pool(String name, int threads, int queue) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, 30, SECONDS, new LinkedBlockingQueue<>(queue), daemons(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Returns a factory of numbered daemon threads. */
  public static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }
}
