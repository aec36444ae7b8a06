package io.graphene.benchmarks.report;

import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.measure.Results.Timing;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.util.List;
import java.util.Locale;

/** An SVG bar chart of one metric, with a panel for the paper's smallest and largest size. */
final class Chart {
  private static final List<Integer> SIZES = List.of(100, Cell.MB);
  private static final int LABELS = 180;
  private static final int PANEL = 330;
  private static final int LONGEST_BAR = 260;
  private static final int ROW = 22;

  private final Results results;
  private final Metric metric;
  private final StringBuilder shapes = new StringBuilder();
  private int y = 28;

  private Chart(Results results, Metric metric) {
    this.results = results;
    this.metric = metric;
  }

  /** Returns whether a run has the cells that make a chart worth drawing. */
  static boolean canDraw(Results results) {
    return SIZES.stream()
        .allMatch(
            size -> results.timingOf(new Cell(Peer.GRAPHENE, Workload.FIRST, size)).isPresent());
  }

  static String svg(Results results, Metric metric) {
    return new Chart(results, metric).draw();
  }

  private String draw() {
    text(12, "font-size='16' font-weight='bold'", metric.unit + " (less is better)");
    for (Workload workload : List.of(Workload.RECONNECT, Workload.FIRST)) {
      y += ROW + 12;
      for (int panel = 0; panel < SIZES.size(); panel++) {
        String title = Report.title(workload) + ", " + Cell.sizeName(SIZES.get(panel));
        text(LABELS + panel * PANEL, "font-weight='bold'", title);
      }
      for (Peer peer : Peer.values()) {
        row(peer, workload);
      }
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d'
         font-family='Helvetica, Arial, sans-serif' font-size='13' role='img'>
        <title>%3$s</title>
        <rect width='%1$d' height='%2$d' fill='white'/>
        %4$s</svg>
        """,
        LABELS + SIZES.size() * PANEL,
        y + ROW,
        metric.unit,
        shapes);
  }

  private void row(Peer peer, Workload workload) {
    List<Timing> timings = timings(List.of(peer), workload, SIZES);
    if (timings.isEmpty()) {
      return;
    }
    y += ROW;
    text(LABELS - 10, "text-anchor='end'", peer.title());
    for (Timing timing : timings) {
      int size = timing.cell().size();
      double most =
          timings(List.of(Peer.values()), workload, List.of(size)).stream()
              .mapToDouble(metric::of)
              .max()
              .orElseThrow();
      int x = LABELS + SIZES.indexOf(size) * PANEL;
      long width = Math.max(1, Math.round(LONGEST_BAR * metric.of(timing) / most));
      shapes.append(
          String.format(
              Locale.ROOT,
              "<rect x='%d' y='%d' width='%d' height='16' fill='%s'/>\n",
              x,
              y - 13,
              width,
              peer.isGraphene() ? "#0b7a75" : "#a9b1ba"));
      text(x + width + 6, "", Table.number(metric.of(timing)));
    }
  }

  private List<Timing> timings(List<Peer> peers, Workload workload, List<Integer> sizes) {
    return Cell.product(peers, List.of(workload), sizes).stream()
        .flatMap(cell -> results.timingOf(cell).stream())
        .toList();
  }

  private void text(long x, String attributes, String text) {
    shapes.append("<text x='" + x + "' y='" + y + "' " + attributes + ">" + text + "</text>\n");
  }
}
