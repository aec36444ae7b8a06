package io.graphene.benchmarks.wide;

import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times each way of calling, in one JVM, and prints a table for each count of callers. */
@Command(
    name = "benchmark wide",
    mixinStandardHelpOptions = true,
    description = "Times every interface at odd sizes, with few and many callers.")
public final class Main implements Callable<Integer> {
  @Option(names = "--way", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Way> ways = List.of(Way.values());

  @Option(
      names = "--size",
      split = ",",
      description = "Bytes in a body (default: ${DEFAULT-VALUE}).")
  private List<Integer> sizes = List.of(0, 7 * 1024, 65_537, 13 << 20);

  @Option(
      names = "--callers",
      split = ",",
      description = "Callers at once (default: ${DEFAULT-VALUE}).")
  private List<Integer> crowds = List.of(1, 50, 1000);

  @Option(names = "--warmup", description = "Seconds of warm-up for each way (default: 4).")
  private double warmUp = 4;

  @Option(names = "--time", description = "Seconds for which a cell is timed (default: 0.6).")
  private double time = 0.6;

  private Main() {}

  /** Runs the benchmark, and prints Markdown. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Stream<String> headings = sizes.stream().map(size -> String.format(Locale.ROOT, "%,d B", size));
    Table table =
        new Table(
            Stream.concat(Stream.of("Interface", "Callers"), headings).toArray(String[]::new));
    for (Way way : ways) {
      try (Service service = new Service(way.suite)) {
        measure(service, way, 2000, 1, warmUp / 2);
        measure(service, way, way == Way.DATAGRAMS ? 20_000 : 200_000, 4, warmUp / 2);
        for (int callers : crowds) {
          List<Object> row =
              new ArrayList<>(List.of(callers == crowds.get(0) ? way.title : "", callers));
          for (int size : sizes) {
            row.add(way.fits(size, callers) ? measure(service, way, size, callers, time) : "-");
          }
          if (row.stream().anyMatch(Double.class::isInstance)) {
            table.row(row.toArray());
            System.err.println(way + " " + row.stream().skip(1).map(Table::text).toList());
          }
        }
      }
    }
    System.out.println("Measured on " + Machine.describe() + "\n\n" + table);
    return 0;
  }

  private static double measure(Service service, Way way, int size, int count, double seconds)
      throws IOException, InterruptedException {
    Meter meter = new Meter(size);
    try (Callers callers = new Callers(meter, count)) {
      way.start(service, callers);
      Duration time = Duration.ofMillis(Math.round(seconds * 1000));
      return meter.measure(time.dividedBy(2), time);
    }
  }
}
