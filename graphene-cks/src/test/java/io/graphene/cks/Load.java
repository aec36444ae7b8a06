package io.graphene.cks;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.testing.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Repeats some calls on threads of their own. Closing it fails the test if any call failed. */
final class Load implements AutoCloseable {
  private final AtomicBoolean running = new AtomicBoolean(true);
  private final List<AtomicLong> counts = new ArrayList<>();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();

  Load(Runnable... calls) {
    for (Runnable call : calls) {
      AtomicLong count = new AtomicLong();
      counts.add(count);
      threads.add(
          Background.run(() -> {
            while (running.get()) {
              call.run();
              count.incrementAndGet();
            }
          }));
    }
  }

  /** Waits until each call has been made a few more times. */
  void goOn() {
    for (int i = 0; i < counts.size(); i++) {
      AtomicLong count = counts.get(i);
      CompletableFuture<Void> thread = threads.get(i);
      long goal = count.get() + 3;
      Fleet.eventually(() -> assertThat(thread.isDone() || count.get() >= goal).isTrue());
    }
  }

  @Override
  public void close() {
    running.set(false);
    threads.forEach(CompletableFuture::join);
  }
}
