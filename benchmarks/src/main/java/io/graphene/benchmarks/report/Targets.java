package io.graphene.benchmarks.report;

import static io.graphene.benchmarks.measure.Cell.KB;
import static io.graphene.benchmarks.measure.Cell.MB;
import static io.graphene.benchmarks.peers.Peer.BORINGSSL_HYBRID;
import static io.graphene.benchmarks.peers.Peer.BORINGSSL_SIGNED;
import static io.graphene.benchmarks.peers.Peer.BORINGSSL_X25519;
import static io.graphene.benchmarks.peers.Peer.GRAPHENE;
import static io.graphene.benchmarks.peers.Peer.GRAPHENE_UNSIGNED;
import static io.graphene.benchmarks.peers.Peer.GRPC;
import static io.graphene.benchmarks.peers.Peer.JDK_TLS13;
import static io.graphene.benchmarks.peers.Workload.FIRST;
import static io.graphene.benchmarks.peers.Workload.OPEN;
import static io.graphene.benchmarks.peers.Workload.PIPELINED;
import static io.graphene.benchmarks.peers.Workload.RECONNECT;

import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Primitives;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.measure.Results.Memory;
import io.graphene.benchmarks.measure.Results.Timing;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The project's speed targets, and whether a run meets them. */
public final class Targets {
  private static final List<Speed> SPEEDS = speeds();
  private static final int SESSION_BYTES = 1536;

  /** The fastest rival must take at least {@code ratio} times as long as {@code ours}. */
  private record Speed(Cell ours, double ratio, List<Cell> rivals) {}

  private Targets() {}

  /** Returns the cells that the targets compare. */
  public static List<Cell> cells() {
    return SPEEDS.stream()
        .flatMap(speed ->
            Stream.of(List.of(speed.ours()), bare(speed.ours()), speed.rivals())
                .flatMap(List::stream))
        .distinct()
        .toList();
  }

  /** Returns each ratio that a run measured, beside its target. */
  static Table speed(Results results) {
    Table table =
        new Table(
            "Workload",
            "Graphene",
            "µs",
            "Peer",
            "µs",
            "Ratio",
            "Target",
            "Verdict",
            "Ratio at the floor");
    for (Speed target : SPEEDS) {
      Optional<Timing> ours = results.timingOf(target.ours());
      List<Timing> rivals =
          target.rivals().stream().flatMap(cell -> results.timingOf(cell).stream()).toList();
      if (ours.isPresent() && rivals.size() == target.rivals().size()) {
        Timing rival =
            rivals.stream().min(Comparator.comparingDouble(Timing::micros)).orElseThrow();
        double ratio = rival.micros() / ours.get().micros();
        table.row(
            Report.title(target.ours().workload()) + ", " + Cell.sizeName(target.ours().size()),
            target.ours().peer() == GRAPHENE ? "signed" : "unsigned",
            ours.get().micros(),
            rival.cell().peer().title(),
            rival.micros(),
            Table.ratio(ratio),
            Table.ratio(target.ratio()),
            verdict(ratio >= target.ratio()),
            floor(results, target.ours())
                .map(least -> Table.ratio(rival.micros() / least))
                .orElse(""));
      }
    }
    return table;
  }

  /** Returns each count of bytes that a run measured, beside its limit. */
  static Table size(Results results) {
    Table table = new Table("Bytes", "Measured", "At most", "Verdict");
    for (Peer ours : List.of(GRAPHENE, GRAPHENE_UNSIGNED)) {
      String kind = ours == GRAPHENE ? ", signed" : ", unsigned";
      results
          .timingOf(new Cell(ours, RECONNECT, 100))
          .map(Timing::addedBytes)
          .ifPresent(added ->
              limit(
                  table,
                  "Added to a 100 B reconnect call" + kind,
                  added,
                  ours == GRAPHENE ? 450 : 250));
      Optional<Memory> memory = results.memoryOf(ours);
      if (memory.isPresent()) {
        limit(table, "Heap for an idle session" + kind, memory.get().session(), SESSION_BYTES);
        results
            .memoryOf(JDK_TLS13)
            .ifPresent(jdk ->
                limit(
                    table,
                    "Heap for an idle connection" + kind + ", against half of JDK TLS 1.3's",
                    memory.get().connection(),
                    jdk.connection() / 2));
      }
    }
    return table;
  }

  /** Returns the time of each primitive, if the run measured them. */
  static Table primitives(Results results) {
    Table table = new Table("Primitive", "µs");
    for (Primitives each : results.primitives()) {
      table
          .row("Ed25519, sign", each.sign())
          .row("Ed25519, verify", each.verify())
          .row("X25519, agree", each.agree())
          .row("ML-KEM-768, encapsulate and decapsulate", each.kem())
          .row("AES-256-GCM, 100 B", each.record())
          .row("AES-256-GCM, 1 MB", each.seal())
          .row("SHA-256, 1 MB", each.hash())
          .row("Blake2b, a block of 128 B", each.block());
    }
    return table;
  }

  /** Returns the time of a call that does nothing but use its sockets and its primitives. */
  private static Optional<Double> floor(Results results, Cell ours) {
    List<Timing> plain =
        bare(ours).stream().flatMap(cell -> results.timingOf(cell).stream()).toList();
    return results.primitives().stream()
        .findFirst()
        .filter(each -> plain.size() == bare(ours).size())
        .map(each -> plain.stream().mapToDouble(Timing::micros).sum() + each.along(ours));
  }

  /** Returns the plaintext calls that use sockets as a cell does. A handshake is a round trip. */
  private static List<Cell> bare(Cell cell) {
    return Cell.product(
        List.of(Peer.PLAINTEXT),
        cell.workload() == FIRST ? List.of(RECONNECT, OPEN) : List.of(cell.workload()),
        List.of(cell.size()));
  }

  private static void limit(Table table, String what, double measured, double most) {
    table.row(what, measured, most, verdict(measured <= most));
  }

  private static String verdict(boolean met) {
    return met ? "met" : "**missed**";
  }

  private static List<Speed> speeds() {
    List<Speed> all = new ArrayList<>();
    for (int size : List.of(100, 500, KB)) {
      all.add(speed(RECONNECT, size, GRAPHENE, 5, JDK_TLS13));
      all.add(speed(RECONNECT, size, GRAPHENE, 2.5, BORINGSSL_HYBRID));
      all.add(speed(RECONNECT, size, GRAPHENE_UNSIGNED, 10, JDK_TLS13));
      all.add(speed(RECONNECT, size, GRAPHENE_UNSIGNED, 4, BORINGSSL_HYBRID, BORINGSSL_X25519));
    }
    for (int size : List.of(500 * KB, MB)) {
      all.add(speed(RECONNECT, size, GRAPHENE, 1.2, JDK_TLS13));
      all.add(speed(RECONNECT, size, GRAPHENE_UNSIGNED, 2, JDK_TLS13));
      all.add(speed(RECONNECT, size, GRAPHENE_UNSIGNED, 1.3, BORINGSSL_HYBRID, BORINGSSL_X25519));
    }
    all.add(speed(FIRST, 100, GRAPHENE, 5, JDK_TLS13));
    all.add(speed(FIRST, 100, GRAPHENE, 1.5, BORINGSSL_HYBRID));
    all.add(speed(FIRST, 100, GRAPHENE_UNSIGNED, 6, JDK_TLS13));
    all.add(speed(FIRST, 100, GRAPHENE_UNSIGNED, 2, BORINGSSL_HYBRID));
    // Once a connection is open its group plays no part, so one BoringSSL stands for both.
    all.add(speed(OPEN, 100, GRAPHENE, 1, BORINGSSL_SIGNED));
    all.add(speed(OPEN, 100, GRAPHENE_UNSIGNED, 1.2, JDK_TLS13));
    all.add(speed(OPEN, 100, GRAPHENE_UNSIGNED, 1.2, BORINGSSL_X25519));
    all.add(speed(PIPELINED, 100, GRAPHENE, 10, BORINGSSL_SIGNED));
    all.add(speed(PIPELINED, 100, GRAPHENE_UNSIGNED, 1, JDK_TLS13));
    all.add(speed(PIPELINED, 100, GRAPHENE_UNSIGNED, 1, BORINGSSL_X25519));
    all.add(speed(PIPELINED, 100, GRAPHENE_UNSIGNED, 2, GRPC));
    all.add(speed(OPEN, MB, GRAPHENE_UNSIGNED, 1.4, JDK_TLS13));
    all.add(speed(OPEN, MB, GRAPHENE_UNSIGNED, 1.05, BORINGSSL_X25519));
    return List.copyOf(all);
  }

  private static Speed speed(Workload workload, int size, Peer ours, double ratio, Peer... rivals) {
    return new Speed(
        new Cell(ours, workload, size),
        ratio,
        Cell.product(List.of(rivals), List.of(workload), List.of(size)));
  }
}
