package io.graphene.benchmarks.report;

import static java.util.stream.Collectors.joining;

import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.measure.Results.Timing;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's results as Markdown. A table appears only if the run has cells for it. */
public final class Report {
  /** A cell is named as doubtful past this spread, or this share of a core for the JIT. */
  private static final double DOUBTFUL = 0.10;

  private final Results results;
  private final StringBuilder text = new StringBuilder();

  private Report(Results results) {
    this.results = results;
    text.append("Measured on ").append(results.machine()).append('\n');
  }

  /**
   * Returns the report.
   *
   * @param charts a folder beside the page in which to draw charts, or null for none
   */
  public static String of(Results results, @Nullable Path charts) throws IOException {
    Report report = new Report(results);
    if (results.timings().stream().map(timing -> timing.cell().size()).distinct().count() > 1) {
      report.full(Chart.canDraw(results) ? charts : null);
    } else {
      report.brief();
    }
    report.doubts();
    return report.text.toString();
  }

  /** Returns a workload's name in tables and charts. */
  static String title(Workload workload) {
    return switch (workload) {
      case RECONNECT -> "Reconnect";
      case FIRST -> "First";
      case OPEN -> "Open";
      case PIPELINED -> "Open, " + workload.inFlight() + " in flight";
      case BLOCKING_OPEN -> "Open, blocking API";
      case BLOCKING_RECONNECT -> "Reconnect, blocking API";
    };
  }

  /** One size needs only one table. */
  private void brief() {
    Table table =
        new Table(
            "Workload",
            "Peer",
            "Size",
            "Round trip, µs",
            "Speed against JDK TLS 1.3",
            "Server CPU, µs",
            "Bytes added",
            "Allocated, KB");
    for (Workload workload : Workload.values()) {
      for (Timing timing : timings(cell -> cell.workload() == workload)) {
        Cell cell = timing.cell();
        table.row(
            title(workload),
            cell.peer().title(),
            Cell.sizeName(cell.size()),
            timing.micros(),
            results
                .timingOf(new Cell(Peer.JDK_TLS13, workload, cell.size()))
                .map(jdk -> Table.ratio(jdk.micros() / timing.micros()))
                .orElse(""),
            timing.serverMicros(),
            timing.addedBytes(),
            Metric.ALLOCATION.of(timing));
      }
    }
    text.append('\n').append(table);
    memory();
  }

  private void full(@Nullable Path charts) throws IOException {
    section(
        "Speed targets",
        "A ratio is the peer's time over Graphene's. The floor is a plaintext call's time plus that of the\n"
            + "primitives that a Graphene call must wait for.",
        Targets.speed(results));
    section("Primitives", "These make up the floors.", Targets.primitives(results));
    section("Size targets", "A target here is an upper limit.", Targets.size(results));
    section(
        "The paper's claims",
        "Each cell compares a Graphene reconnection with a TLS connection.",
        Claims.table(results));
    for (Metric metric : Metric.values()) {
      String lead = metric.unit + ".";
      if (charts != null) {
        Files.createDirectories(charts);
        Files.writeString(charts.resolve(metric.chartFile()), Chart.svg(results, metric));
        lead += "\n\n![%s](%s/%s)".formatted(metric.unit, charts.getFileName(), metric.chartFile());
      }
      section(metric.heading, lead, grid(metric));
    }
    memory();
  }

  private Table grid(Metric metric) {
    List<Integer> sizes =
        results.timings().stream().map(timing -> timing.cell().size()).distinct().sorted().toList();
    Table table =
        new Table(
            Stream.concat(Stream.of("Workload", "Peer"), sizes.stream().map(Cell::sizeName))
                .toArray(String[]::new));
    for (Workload workload : Workload.values()) {
      for (Peer peer : Peer.values()) {
        List<Timing> found = timings(cell -> cell.workload() == workload && cell.peer() == peer);
        if (!found.isEmpty()) {
          Object[] row = new Object[2 + sizes.size()];
          Arrays.fill(row, "");
          row[0] = title(workload);
          row[1] = peer.title();
          found.forEach(timing -> row[2 + sizes.indexOf(timing.cell().size())] = metric.of(timing));
          table.row(row);
        }
      }
    }
    return table;
  }

  private void memory() {
    Table table = new Table("Peer", "Idle session", "Idle connection, with its session");
    for (Results.Memory memory : results.memory()) {
      table.row(
          memory.peer().title(),
          Math.max(0, Math.round(memory.session())),
          Math.round(memory.connection()));
    }
    section(
        "Server memory",
        "Bytes of Java heap that the server retains. Native memory is not counted, and that is"
            + " where BoringSSL keeps nearly all of its state, and Graphene its native keys.",
        table);
  }

  private void doubts() {
    List<String> doubts = new ArrayList<>();
    for (Timing timing : results.timings()) {
      if (timing.spread() > DOUBTFUL || timing.compiling() > DOUBTFUL) {
        doubts.add(
            String.format(
                Locale.ROOT,
                "%s (±%.0f%%, JIT %.0f%%)",
                timing.cell(),
                timing.spread() * 100,
                timing.compiling() * 100));
      }
    }
    if (!doubts.isEmpty()) {
      text.append("\nIn these cells the iterations spread by more than a tenth, or the JIT took")
          .append(" more than a tenth of a core: ")
          .append(doubts.stream().collect(joining(", ", "", ".\n")));
    }
  }

  private List<Timing> timings(Predicate<Cell> wanted) {
    return results.timings().stream().filter(timing -> wanted.test(timing.cell())).toList();
  }

  private void section(String heading, String lead, Table table) {
    if (!table.isEmpty()) {
      text.append("\n### ")
          .append(heading)
          .append("\n\n")
          .append(lead)
          .append("\n\n")
          .append(table);
    }
  }
}
