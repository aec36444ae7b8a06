package io.graphene.client.internal.directory;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.internal.call.Workers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The threads that all of a process's directories share. */
final class Background {
  /** Parses and verifies. It never waits, so a slow disk delays no revocation. */
  static final Executor WORK =
      Workers.pool("graphene-directory", Runtime.getRuntime().availableProcessors(), 100_000);

  /** Reads and writes identity folders. */
  static final Executor DISK = Workers.pool("graphene-disk", 4, 100_000);

  private Background() {}

  /** Returns an executor that waits before it hands work to {@link #WORK}. */
  static Executor after(long nanos) {
    return CompletableFuture.delayedExecutor(nanos, NANOSECONDS, WORK);
  }
}
