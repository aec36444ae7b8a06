package io.graphene.internal.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.IoHandlerContext;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BriefPollingTest {
  private static final long LIMIT = 100;
  private static final int WAITS = 3200;

  private long now;
  private long readyAt;
  private long yieldTakes = 10;
  private long polling;
  private int sleeps;
  private boolean taskWaits;

  private final IoHandlerContext loop =
      new IoHandlerContext() {
        @Override
        public boolean canBlock() {
          return !taskWaits || now < readyAt;
        }

        @Override
        public long delayNanos(long from) {
          return Long.MAX_VALUE;
        }

        @Override
        public long deadlineNanos() {
          return Long.MAX_VALUE;
        }
      };

  private final BriefPolling handler =
      new BriefPolling(
          new ForwardingIoHandler(null) {
            @Override
            public int run(IoHandlerContext context) {
              if (context.canBlock()) {
                sleeps++;
                now = Math.max(now, readyAt);
              }
              return now >= readyAt && !taskWaits ? 1 : 0;
            }
          },
          LIMIT,
          () -> now,
          () -> {
            now += yieldTakes;
            polling += yieldTakes;
          });

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoopWhoseWorkOrTasksKeepComingSoonStopsSleeping(boolean tasks) {
    taskWaits = tasks;

    waitFor(() -> LIMIT / 2);

    assertThat(sleeps).isLessThan(32);
  }

  @Test
  void aQuietLoopPollsOnlyNowAndThen() {
    waitFor(() -> 10 * LIMIT);

    assertThat(sleeps).isEqualTo(WAITS);
    assertThat(polling).isEqualTo(WAITS / 32 * LIMIT);
  }

  @Test
  void aLoopThatWouldMissHalfOfTheTimeMostlySleeps() {
    Random random = new Random(1);

    waitFor(() -> random.nextBoolean() ? LIMIT / 2 : 2 * LIMIT);

    assertThat(sleeps).isGreaterThan(WAITS * 9 / 10);
  }

  @Test
  void aLoopThatLosesItsCoreToABusyThreadLosesLittleTimeToIt() {
    yieldTakes = 30 * LIMIT;

    waitFor(() -> LIMIT / 2);

    assertThat(polling).isPositive().isLessThan(now / 25);
  }

  private void waitFor(LongSupplier gap) {
    for (int i = 0; i < WAITS; i++) {
      readyAt = now + gap.getAsLong();
      assertThat(handler.run(loop)).isEqualTo(taskWaits ? 0 : 1);
    }
  }
}
