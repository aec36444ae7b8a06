package io.graphene.simulation;

import io.graphene.sim.World;
import io.graphene.simulation.Report.Check;
import io.graphene.simulation.Report.Event;
import java.util.List;
import java.util.Random;

/** What the parts of one seed's simulation share: its world, its dice and its report. */
record Scene(World world, Random random, Report report) {
  void count(Event event) {
    report.count(event, 1);
    report.trace =
        31 * (31 * report.trace + event.name().hashCode()) + world.time.elapsed().toNanos();
  }

  void require(Check check, boolean holds, String otherwise) {
    if (!holds) {
      report.breaches.putIfAbsent(check, otherwise + ", at " + world.time.elapsed());
    }
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * Returns a number below {@code 2^most}, with each order of magnitude from the least as likely.
   */
  long spread(int least, int most) {
    return random.nextLong(1L << random.nextInt(least, most + 1));
  }

  /** Returns a time in nanoseconds, from a fraction of a millisecond up to 17 s. */
  long pause() {
    return spread(19, 34);
  }

  byte[] bytes(long count) {
    byte[] bytes = new byte[(int) count];
    random.nextBytes(bytes);
    return bytes;
  }
}
