package io.graphene.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WaitingTest {
  @Test
  void aResultThatBeatsAnInterruptIsNotLost() {
    CompletableFuture<String> racing =
        new CompletableFuture<>() {
          @Override
          public String get() throws InterruptedException {
            complete("a stream");
            throw new InterruptedException();
          }
        };

    String result = Waiting.result(() -> racing);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(result).isEqualTo("a stream");
  }
}
