package io.graphene.sim;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.engine.Driver;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** One thread and a clock that moves only when there is nothing left to do. */
public final class VirtualTime implements Driver {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Queue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));

  // Near the end of a long's range, so that code which compares times instead of subtracting fails.
  private final long origin = Long.MAX_VALUE - SECONDS.toNanos(3);
  private long elapsed;
  private long count;

  private record Event(long at, long order, Runnable task) {}

  @Override
  public long now() {
    return origin + elapsed;
  }

  @Override
  public void execute(Runnable task) {
    after(0, task);
  }

  public Duration elapsed() {
    return Duration.ofNanos(elapsed);
  }

  public void after(long nanos, Runnable task) {
    events.add(new Event(elapsed + Math.max(0, nanos), count++, task));
  }

  public void pass(Duration time) {
    long end = elapsed + time.toNanos();
    while (!events.isEmpty() && events.element().at <= end) {
      step();
    }
    elapsed = end;
  }

  /** Runs until the condition holds. */
  public void until(BooleanSupplier condition) {
    long end = elapsed + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(!events.isEmpty() && elapsed < end)
          .as("the awaited event can still come")
          .isTrue();
      step();
    }
  }

  public <T> T await(CompletableFuture<T> future) {
    until(future::isDone);
    return future.join();
  }

  private void step() {
    Event event = events.remove();
    elapsed = event.at;
    event.task.run();
  }
}
