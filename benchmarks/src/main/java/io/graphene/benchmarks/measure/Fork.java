package io.graphene.benchmarks.measure;

import static java.util.Objects.requireNonNull;

import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.internal.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One peer's cells, in a JVM of their own. JMH would fork for each cell, and spend most of a run
 * compiling the same code again; this way cells share a warm-up, and peers share nothing.
 *
 * @param warmUpMillis the longest warm-up of the first cell; later ones get a part of it
 * @param millis how long each cell is timed
 */
public record Fork(Peer peer, List<Cell> cells, boolean memory, long warmUpMillis, long millis) {
  private static final int ITERATIONS = 15;

  /** Runs in the new JVM, with a file that holds a fork, and is to hold its results. */
  public static void main(String[] arguments) {
    try {
      Fork fork = Json.read(Files.readAllBytes(Path.of(arguments[0])), Fork.class, "the fork");
      Turns.join();
      fork.measure().write(Path.of(arguments[0]));
      System.exit(0);
    } catch (IOException
        | InterruptedException
        | RunnerException
        | TimeoutException
        | RuntimeException e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  /** Measures each fork in a new JVM, which has these options as well as its usual ones. */
  public static Results runInTurns(List<Fork> forks, List<String> moreOptions)
      throws IOException, InterruptedException {
    Map<Path, Child> children = new LinkedHashMap<>();
    try (Scratch scratch = new Scratch()) {
      for (Fork fork : forks) {
        Path file = Files.write(scratch.path().resolve(fork.peer + ".json"), Json.write(fork));
        List<String> options = new ArrayList<>(Child.MEASURING);
        options.add("-Djmh.ignoreLock=true");
        options.addAll(fork.peer.jvmOptions());
        options.addAll(moreOptions);
        children.put(file, Child.java(options, Fork.class, file.toString()));
      }
      Turns.give(children.values().stream().map(Child::awaitListening).toList());
      Results results = new Results("", List.of(), List.of(), List.of());
      for (Map.Entry<Path, Child> each : children.entrySet()) {
        each.getValue().awaitSuccess(Duration.ofMinutes(5));
        results = results.and(Results.read(each.getKey()));
      }
      return results;
    } finally {
      children.values().forEach(Child::close);
    }
  }

  /** Measures in this JVM. */
  Results measure() throws IOException, InterruptedException, RunnerException, TimeoutException {
    List<Collection<IterationResult>> timed = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {

      timed.add(time(cells.get(i), warmUp(i)));
      System.err.printf(
          "%-46s %8s us a call%n",
          cells.get(i), Table.number(sortedMicros(timed.get(i))[ITERATIONS / 2]));
    }
    List<Primitives> primitives =
        peer == Peer.PLAINTEXT ? List.of(Primitives.measure()) : List.of();
    Turns.leave();
    // These come last, since the relay's code and its odd reads would disturb the JIT.
    List<Results.Timing> timings = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      timings.add(summarize(cells.get(i), timed.get(i), Footprint.wireBytes(cells.get(i))));
    }
    return new Results(
        Machine.describe(),
        timings,
        memory ? List.of(Footprint.memory(peer)) : List.of(),
        primitives);
  }

  /** Returns a cell's longest warm-up, which is shorter the more of its code is already hot. */
  private long warmUp(int index) {
    if (index == 0) {
      return warmUpMillis;
    }
    boolean sameWorkload = cells.get(index - 1).workload() == cells.get(index).workload();
    return warmUpMillis * (sameWorkload ? 1 : 3) / 5;
  }

  private Collection<IterationResult> time(Cell cell, long warmUp) throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(CallBenchmark.class.getName())
            .param("peer", cell.peer().name())
            .param("workload", cell.workload().name())
            .param("size", Integer.toString(cell.size()))
            .param("warmUpMillis", Long.toString(warmUp))
            .forks(0)
            // These warm JMH itself. The benchmark has warmed its peer by then.
            .warmupIterations(2)
            .warmupTime(TimeValue.milliseconds(millis / ITERATIONS))
            .measurementIterations(ITERATIONS)
            .measurementTime(TimeValue.milliseconds(millis / ITERATIONS))
            .timeout(TimeValue.hours(1))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    RunResult result = new Runner(options).runSingle();
    return result.getAggregatedResult().getIterationResults();
  }

  private static Results.Timing summarize(
      Cell cell, Collection<IterationResult> iterations, double wireBytes) {
    double[] micros = sortedMicros(iterations);
    double median = micros[ITERATIONS / 2];
    double calls = total(iterations, "calls");
    return new Results.Timing(
        cell,
        median,
        (micros[ITERATIONS - 1 - ITERATIONS / 4] - micros[ITERATIONS / 4]) / 2 / median,
        total(iterations, "serverNanos") / 1000 / calls,
        total(iterations, "serverBytes") / calls,
        wireBytes,
        sorted(iterations, Fork::compilingShare)[ITERATIONS / 2]);
  }

  private static double compilingShare(IterationResult iteration) {
    double micros = score(iteration, "calls") * score(iteration, "call");
    return score(iteration, "compilingMillis") * 1000 / micros;
  }

  private static double[] sortedMicros(Collection<IterationResult> iterations) {
    return sorted(iterations, each -> score(each, "call"));
  }

  private static double[] sorted(
      Collection<IterationResult> iterations, ToDoubleFunction<IterationResult> figure) {
    return iterations.stream().mapToDouble(figure).sorted().toArray();
  }

  private static double total(Collection<IterationResult> iterations, String counter) {
    return iterations.stream().mapToDouble(each -> score(each, counter)).sum();
  }

  private static double score(IterationResult iteration, String counter) {
    return requireNonNull(iteration.getSecondaryResults().get(counter)).getScore();
  }
}
