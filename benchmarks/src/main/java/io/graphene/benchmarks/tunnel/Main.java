package io.graphene.benchmarks.tunnel;

import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures a tunnel beside stunnel in one run, and prints Markdown. */
@Command(name = "benchmark tunnel", mixinStandardHelpOptions = true)
public final class Main implements Callable<Integer> {
  @Option(names = "--rounds", description = "Turns for each route. Default: 3.")
  int rounds = 3;

  @Option(names = "--millis", description = "The length of a turn. Default: 1000.")
  int millis = 1000;

  @Option(names = "--warmup", description = "Turns for which the JVMs warm up. Default: 7.")
  int warmup = 7;

  /** Runs for a time against a port, and returns how many units it did. */
  private interface Load {
    double run(int port, Duration time) throws Exception;
  }

  private record Workload(String name, Load load) {}

  private record Turn(double perSecond, double cpuMicros) {}

  /** Runs the benchmark. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Main()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    try (Scratch scratch = new Scratch();
        Traffic traffic = new Traffic()) {
      Path folder = scratch.path();
      Pki.generate().writeTo(folder);
      Ends.makeKeys(folder);
      checkResumption(folder, traffic);
      try (Route graphene = Route.graphene(folder, traffic.port());
          Route stunnel = Route.stunnel(folder, traffic.port(), "crit")) {
        Table table = measure(traffic, List.of(graphene, stunnel, Route.direct(traffic.port())));
        System.out.println(Machine.describe() + "\n\n" + table);
      }
    }
    return 0;
  }

  private Table measure(Traffic traffic, List<Route> routes) throws Exception {
    Table table =
        new Table(
            "Workload",
            "Graphene",
            "stunnel",
            "Ratio",
            "No tunnel",
            "Graphene, CPU µs each",
            "stunnel, CPU µs each");
    for (Workload workload :
        List.of(
            new Workload("Connections a second, 8 clients", (p, t) -> traffic.connections(p, 8, t)),
            new Workload("Connections a second, 1 client", (p, t) -> traffic.connections(p, 1, t)),
            new Workload("MB a second, 1 connection", (p, t) -> Traffic.upload(p, t) / 1e6))) {
      workload.load().run(routes.get(0).port(), Duration.ofMillis((long) millis * warmup));
      workload.load().run(routes.get(1).port(), Duration.ofMillis(millis / 3));
      List<List<Turn>> turns = routes.stream().<List<Turn>>map(r -> new ArrayList<>()).toList();
      for (int turn = 0; turn < rounds * routes.size(); turn++) {
        turns.get(turn % routes.size()).add(turn(workload, routes.get(turn % routes.size())));
      }
      Turn ours = median(turns.get(0));
      Turn theirs = median(turns.get(1));
      table.row(
          workload.name(),
          ours.perSecond(),
          theirs.perSecond(),
          Table.ratio(ours.perSecond() / theirs.perSecond()),
          median(turns.get(2)).perSecond(),
          ours.cpuMicros(),
          theirs.cpuMicros());
    }
    return table;
  }

  private Turn turn(Workload workload, Route route) throws Exception {
    Duration cpu = route.cpuTime();
    long start = System.nanoTime();
    double units = workload.load().run(route.port(), Duration.ofMillis(millis));
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Turn(units / seconds, route.cpuTime().minus(cpu).toNanos() / 1e3 / units);
  }

  private static Turn median(List<Turn> turns) {
    turns.sort(Comparator.comparingDouble(Turn::perSecond));
    return turns.get(turns.size() / 2);
  }

  /** Reads a log to be sure that stunnel resumes its sessions. The measured one logs nothing. */
  private static void checkResumption(Path folder, Traffic traffic) throws Exception {
    try (Route stunnel = Route.stunnel(folder, traffic.port(), "info")) {
      traffic.connections(stunnel.port(), 1, Duration.ofMillis(500));
    }
    List<String> log = Files.readAllLines(folder.resolve("client.log"));
    long resumed = log.stream().filter(line -> line.contains("previous session reused")).count();
    long full = log.stream().filter(line -> line.contains("new session negotiated")).count();
    if (resumed <= full) {
      throw new IllegalStateException("stunnel resumed only " + resumed + " to " + full + " new");
    }
  }
}
