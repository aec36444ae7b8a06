package io.graphene.benchmarks.bulk;

import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Table;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.log.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToLongFunction;

/** Times large signed messages in two JVMs: one that hashes on one core, and one on them all. */
public final class Main {
  private static final List<SuiteSpec> SUITES = List.of(SuiteSpec.DEFAULT, SuiteSpec.PAPER);
  private static final List<Integer> SIZES = List.of(100, 512 << 10, 1 << 20, 4 << 20, 16 << 20);
  private static final Duration CELL = Duration.ofMillis(500);

  private Main() {}

  /** Prints the table or, with any argument, one JVM's figures. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length > 0) {
      measure();
      return;
    }
    Iterator<Double> alone = figures(List.of("-Dgraphene.hashThreads=0"));
    Iterator<Double> shared = figures(List.of());
    Table table = new Table("Suite", "Body", "Step", "One core (µs)", "All cores (µs)", "Speed-up");
    for (SuiteSpec suite : SUITES) {
      for (int size : SIZES) {
        for (String step : List.of("hash, sign, seal", "open, verify")) {
          double before = alone.next();
          double after = shared.next();
          table.row(
              suite.name(), Text.size(size), step, before, after, Table.ratio(before / after));
        }
      }
    }
    System.out.println(Machine.describe() + "\n\n" + table);
  }

  private static Iterator<Double> figures(List<String> options)
      throws IOException, InterruptedException {
    try (Child child = Child.java(options, Main.class, "measure")) {
      return child.awaitSuccess(Duration.ofMinutes(2)).lines().map(Double::valueOf).iterator();
    }
  }

  private static void measure() {
    for (SuiteSpec suite : SUITES) {
      Engines engines = new Engines(suite);
      // The first pass over the sizes warms the JIT up.
      SIZES.forEach(size -> repeat(engines, size));
      for (int size : SIZES) {
        List<Engines.Times> times = repeat(engines, size);
        System.out.println(median(times, Engines.Times::protect));
        System.out.println(median(times, Engines.Times::open));
      }
    }
  }

  private static List<Engines.Times> repeat(Engines engines, int size) {
    byte[] body = Secret.randomBytes(size);
    List<Engines.Times> times = new ArrayList<>();
    for (long start = System.nanoTime(); System.nanoTime() - start < CELL.toNanos(); ) {
      times.add(engines.send(body));
    }
    return times;
  }

  private static double median(List<Engines.Times> times, ToLongFunction<Engines.Times> step) {
    return times.stream().mapToLong(step).sorted().toArray()[times.size() / 2] / 1000.0;
  }
}
