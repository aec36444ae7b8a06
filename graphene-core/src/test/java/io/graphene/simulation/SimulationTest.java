package io.graphene.simulation;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.simulation.Report.Event;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the seeds that {@code -Dgraphene.seeds} names, as one number or as FIRST-LAST. */
class SimulationTest {
  private static final int QUICK = 60;

  private static Variant variant;

  @BeforeAll
  static void compile(@TempDir Path folder) throws IOException {
    variant = Variant.of(List.of(), folder);
  }

  @AfterAll
  static void unload() throws IOException {
    variant.close();
  }

  @Test
  @Timeout(value = 1, unit = DAYS)
  void everyCheckHoldsUnderAttackAndCrashes() throws Exception {
    String[] range = System.getProperty("graphene.seeds", "1-" + QUICK).split("-", 2);
    long first = Long.parseLong(range[0]);
    long last = Long.parseLong(range[range.length - 1]);
    long start = System.nanoTime();
    Report total = new Report();
    List<String> failures = new ArrayList<>();

    for (long seed = first; seed <= last; seed++) {
      Report report = variant.simulate(seed);
      report.counts.forEach(total::count);
      if (!report.breaches.isEmpty()) {
        failures.add("-Dgraphene.seeds=" + seed + " breaks " + report.breaches);
        System.out.println(failures.get(failures.size() - 1));
      }
    }

    System.out.printf(
        "seeds %d-%d, in %.1f s: %s%n",
        first, last, (System.nanoTime() - start) / 1e9, total.counts);
    assertThat(failures).isEmpty();
    if (last - first + 1 >= QUICK) {
      assertThat(Event.values())
          .filteredOn(event -> total.counts.getOrDefault(event, 0L) == 0)
          .as("what the seeds never exercised")
          .isEmpty();
    }
  }

  @Test
  void aSeedRunsTheSameWayEachTime() throws Exception {
    for (long seed = 1; seed <= 4; seed++) {
      assertThat(variant.simulate(seed).trace).isEqualTo(variant.simulate(seed).trace);
    }
  }
}
