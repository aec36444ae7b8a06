package io.graphene.client.internal;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.netty.Transport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits on behalf of the blocking API. */
public final class Waiting {
  private static final long POLL_NANOS = 5_000_000;

  private Waiting() {}

  /**
   * Refuses to go on if this thread is an event loop.
   *
   * @throws IllegalStateException with this advice
   */
  public static void checkMayWait(String advice) {
    if (Transport.onEventLoop()) {
      throw new IllegalStateException("an event loop must not wait; " + advice);
    }
  }

  /** Waits for a condition, the limit or an interrupt, and returns whether the condition holds. */
  public static boolean until(BooleanSupplier condition, Duration limit) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0
          || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return true;
  }

  /**
   * Starts something and returns its result. An interrupt cancels it.
   *
   * @throws GrapheneException with this thread's stack, if it fails
   * @throws IllegalStateException if this thread is an event loop; nothing is then started
   */
  public static <T> T result(Supplier<CompletableFuture<T>> start) {
    checkMayWait("use the asynchronous method");
    CompletableFuture<T> future = start.get();
    try {
      try {
        return future.get();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        if (future.cancel(false)) {
          throw new GrapheneException(Reason.CANCELLED, "the thread was interrupted", true, e);
        }
        // Too late to cancel. The result may be a stream, which nobody else could close.
        return future.join();
      }
    } catch (ExecutionException | CompletionException e) {
      GrapheneException why = Failures.typed(e);
      throw new GrapheneException(why.reason(), why.getMessage(), why.mayHaveRun(), why.getCause());
    }
  }
}
