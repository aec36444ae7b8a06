package io.graphene.internal.call;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QuickLaneTest {
  private final Deque<Runnable> pool = new ArrayDeque<>();
  private final AtomicLong clock = new AtomicLong();
  private final QuickLane lane = new QuickLane(pool::add, clock::get);

  @BeforeEach
  void earnTrust() {
    for (int i = 0; i < 16; i++) {
      assertThat(runsInline(200)).isFalse();
      pool.remove().run();
    }
  }

  @Test
  void loneShortTasksRunOnTheCallersThread() {
    for (int i = 0; i < 5; i++) {
      assertThat(runsInline(200)).isTrue();
      clock.addAndGet(200_000);
    }
  }

  @Test
  void aStormGoesToThePoolUntilThatHasCaughtUp() {
    assertThat(runsInline(200)).isTrue();
    assertThat(runsInline(200)).isFalse();
    clock.addAndGet(1_000_000);
    assertThat(runsInline(200)).isFalse();

    pool.forEach(Runnable::run);

    assertThat(runsInline(200)).isTrue();
  }

  @Test
  void oneSlowTaskEndsTheTrust() {
    assertThat(runsInline(5000)).isTrue();
    clock.addAndGet(SECONDS.toNanos(1));

    assertThat(runsInline(200)).isFalse();
  }

  private boolean runsInline(long micros) {
    int before = pool.size();
    lane.execute(() -> clock.addAndGet(micros * 1000));
    return pool.size() == before;
  }
}
