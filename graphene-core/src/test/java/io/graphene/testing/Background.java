package io.graphene.testing;

import static org.awaitility.Awaitility.await;

import io.graphene.internal.call.Workers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Runs the blocking parts of a test side by side. */
public final class Background {
  private Background() {}

  /** Something to do, with no result. */
  public interface Task {
    void run() throws Exception;
  }

  /** Runs a task on a thread of its own. */
  public static CompletableFuture<Void> run(Task task) {
    return call(() -> {
      task.run();
      return null;
    });
  }

  /** Computes a result on a thread of its own. */
  public static <T> CompletableFuture<T> call(Callable<T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Workers.daemons("background").newThread(() -> complete(result, task)).start();
    return result;
  }

  /** Completes a future with whatever a task returns or throws. */
  public static <T> void complete(CompletableFuture<T> result, Callable<T> task) {
    try {
      result.complete(task.call());
    } catch (Throwable failure) {
      result.completeExceptionally(failure);
    }
  }

  /** Waits until a count has risen and then stood still for a moment, and returns it. */
  public static long stalled(AtomicLong count) {
    AtomicLong seen = new AtomicLong(-1);
    await()
        .atMost(Duration.ofSeconds(90))
        .during(Duration.ofMillis(300))
        .until(() -> count.get() > 0 && seen.getAndSet(count.get()) == count.get());
    return count.get();
  }
}
