package io.graphene.internal.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ElasticPoolTest {
  @AutoClose private final ElasticPool pool = new ElasticPool("elastic-test", 8, 100);
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final AtomicInteger started = new AtomicInteger();

  @Test
  void blockedTasksHoldUpNoOtherUntilBothBoundsAreReached() {
    for (int i = 0; i < 8; i++) {
      pool.execute(this::block);
    }
    await().until(() -> started.get() == 8);
    for (int i = 0; i < 100; i++) {
      pool.execute(this::block);
    }

    assertThatThrownBy(() -> pool.execute(this::block))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(started).hasValue(8);
    release.complete(null);
    await().until(() -> started.get() == 108);
  }

  @Test
  void everyTaskOfManySendersRunsOnce() {
    IntStream.range(0, 20_000)
        .parallel()
        .forEach(i -> CompletableFuture.runAsync(started::incrementAndGet, pool).join());

    assertThat(started).hasValue(20_000);
  }

  @Test
  void oneTasksInterruptDoesNotReachTheNext() {
    try (ElasticPool single = new ElasticPool("elastic-single", 1, 2)) {
      single.execute(() -> {
        block();
        Thread.currentThread().interrupt();
      });
      CompletableFuture<Boolean> next = CompletableFuture.supplyAsync(Thread::interrupted, single);
      release.complete(null);

      assertThat(next.join()).isFalse();
    }
  }

  @Test
  void closingEndsItsThreads() {
    Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, pool).join();

    pool.close();

    await().until(() -> !thread.isAlive());
  }

  private void block() {
    started.incrementAndGet();
    release.join();
  }
}
