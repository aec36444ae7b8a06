package io.graphene.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the simulation's checks can fail. */
class GuardsTest {
  private static final int SEEDS = 200;

  @ParameterizedTest
  @EnumSource
  void theGuardIsStillWhereItsEditsLookForIt(Guard guard) throws IOException {
    assertThat(Variant.apply(guard.removal).equals(Variant.apply(List.of()))).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  @EnabledIfSystemProperty(named = "graphene.guards", matches = "true")
  void withoutTheGuardItsCheckFails(Guard guard, @TempDir Path folder) throws Exception {
    try (Variant variant = Variant.of(guard.removal, folder)) {
      for (int seed = 1; seed <= SEEDS; seed++) {
        String breach = variant.simulate(seed).breaches.get(guard.check);
        if (breach != null) {
          System.out.printf(
              "without %s, seed %d breaks %s: %s%n", guard, seed, guard.check, breach);
          return;
        }
      }
    }
    fail("%s held for %d seeds without %s", guard.check, SEEDS, guard);
  }
}
