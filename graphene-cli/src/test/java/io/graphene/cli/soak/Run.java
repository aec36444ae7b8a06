package io.graphene.cli.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.testing.Background;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The soak's clock, and the routines that repeat until its time is up. */
final class Run {
  final Duration length;
  final Findings findings;

  private final long start = System.nanoTime();
  private final List<CompletableFuture<Void>> routines = new ArrayList<>();

  Run(Duration length, Findings findings) {
    this.length = length;
    this.findings = findings;
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  boolean isOver() {
    return elapsed().compareTo(length) >= 0;
  }

  /** Sleeps, but not past the end. */
  void pause(Duration time) throws InterruptedException {
    NANOSECONDS.sleep(Math.min(time.toNanos(), length.minus(elapsed()).toNanos()));
  }

  /** Runs a step on a thread of its own, at most once a period. What it throws is a finding. */
  void repeat(String name, Duration period, Background.Task step) {
    repeat(name, period, step, () -> {});
  }

  /** The same, with a last step for when the time is up. */
  void repeat(String name, Duration period, Background.Task step, Background.Task last) {
    routines.add(
        Background.run(() -> {
          while (!isOver()) {
            Duration due = elapsed().plus(period);
            attempt(name, step);
            pause(due.minus(elapsed()));
          }
          attempt(name, last);
        }));
  }

  void awaitEnd() {
    routines.forEach(CompletableFuture::join);
  }

  private void attempt(String name, Background.Task step) {
    try {
      step.run();
    } catch (Exception | AssertionError e) {
      findings.add("at " + elapsed().toSeconds() + " s, " + name + ": " + e);
    }
  }
}
