package io.graphene.client.internal.stream;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.wire.Slice;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class PipeTest {
  @Test
  void aClosedStreamWhosePeerOnlyWritesIsResetAfterThirtySeconds() {
    EmbeddedChannel time = new EmbeddedChannel();
    time.freezeTime();
    Pipe pipe = new Pipe(time.eventLoop());
    pipe.close();
    pipe.received(Slice.of(new byte[1]));

    time.advanceTimeBy(29, SECONDS);
    time.runScheduledPendingTasks();
    assertThat(pipe.failure()).isNull();

    time.advanceTimeBy(2, SECONDS);
    time.runScheduledPendingTasks();
    assertThat(pipe.failure()).hasMessageContaining("closed before it was read");
  }
}
