package io.graphene.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeoverTest {
  private final List<Runnable> background = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itLoadsOnceAfterEnoughWorkAndNoCallerWaits(boolean loads) {
    Changeover changeover = new Changeover(10, background::add, () -> loads);

    assertThat(changeover.isReadyFor(9)).isFalse();
    assertThat(background).isEmpty();
    assertThat(changeover.isReadyFor(1)).isFalse();
    assertThat(changeover.isReadyFor(100)).isFalse();
    background.getFirst().run();

    assertThat(changeover.isReadyFor(1)).isEqualTo(loads);
    assertThat(background).hasSize(1);
  }
}
