package io.graphene.client.internal;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.netty.Transport;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** Waits for futures that end by themselves, on behalf of the blocking API. */
public final class Waiting {
  private Waiting() {}

  /**
   * Starts something and returns its result. An interrupt cancels it.
   *
   * @throws GrapheneException with this thread's stack, if it fails
   * @throws IllegalStateException if this thread is an event loop; nothing is then started
   */
  public static <T> T result(Supplier<CompletableFuture<T>> start) {
    if (Transport.onEventLoop()) {
      throw new IllegalStateException("an event loop must not wait; use the asynchronous method");
    }
    CompletableFuture<T> future = start.get();
    try {
      return future.get();
    } catch (InterruptedException e) {
      future.cancel(false);
      Thread.currentThread().interrupt();
      throw new GrapheneException(Reason.CANCELLED, "the thread was interrupted", true, e);
    } catch (ExecutionException e) {
      GrapheneException why = Failures.typed(e);
      throw new GrapheneException(why.reason(), why.getMessage(), why.mayHaveRun(), why.getCause());
    }
  }
}
