package io.graphene.benchmarks;

import static io.graphene.benchmarks.measure.Cell.KB;
import static io.graphene.benchmarks.measure.Cell.MB;
import static io.graphene.benchmarks.peers.Peer.BORINGSSL_HYBRID;
import static io.graphene.benchmarks.peers.Peer.BORINGSSL_X25519;
import static io.graphene.benchmarks.peers.Peer.GRAPHENE;
import static io.graphene.benchmarks.peers.Peer.GRAPHENE_UNSIGNED;
import static io.graphene.benchmarks.peers.Peer.GRPC;
import static io.graphene.benchmarks.peers.Peer.JDK_TLS13;
import static io.graphene.benchmarks.peers.Peer.PLAINTEXT;
import static io.graphene.benchmarks.peers.Workload.BLOCKING_OPEN;
import static io.graphene.benchmarks.peers.Workload.BLOCKING_RECONNECT;
import static io.graphene.benchmarks.peers.Workload.FIRST;
import static io.graphene.benchmarks.peers.Workload.OPEN;
import static io.graphene.benchmarks.peers.Workload.PIPELINED;
import static io.graphene.benchmarks.peers.Workload.RECONNECT;

import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.report.Targets;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;

/** A named set of cells. */
enum Plan {
  /** The paper's grid. */
  GRID,
  /** What the speed targets compare. */
  TARGETS,
  /** Both of those, and the rows that put them in context. */
  ALL,
  /** The main peers at 100 B. */
  SHORT;

  SortedSet<Cell> cells() {
    List<Peer> ours = List.of(GRAPHENE, GRAPHENE_UNSIGNED);
    List<Integer> small = List.of(100);
    SortedSet<Cell> cells = new TreeSet<>();
    switch (this) {
      case GRID ->
          cells.addAll(
              Cell.product(
                  List.of(Peer.values()),
                  List.of(RECONNECT, FIRST),
                  List.of(100, 500, KB, 500 * KB, MB)));
      case TARGETS -> cells.addAll(Targets.cells());
      case ALL -> {
        cells.addAll(GRID.cells());
        cells.addAll(TARGETS.cells());
        cells.addAll(Cell.product(ours, List.of(BLOCKING_OPEN, BLOCKING_RECONNECT), small));
        cells.addAll(Cell.product(List.of(PLAINTEXT, GRPC), List.of(OPEN, PIPELINED), small));
        cells.addAll(Cell.product(List.of(PLAINTEXT, GRAPHENE), List.of(OPEN), List.of(MB)));
      }
      case SHORT ->
          cells.addAll(
              Cell.product(
                  List.of(JDK_TLS13, BORINGSSL_X25519, GRAPHENE, GRAPHENE_UNSIGNED),
                  List.of(RECONNECT, FIRST, OPEN),
                  small));
    }
    return cells;
  }

  /** Returns whether it measures what a peer's server retains. */
  boolean weighs(Peer peer) {
    return switch (this) {
      case GRID, ALL -> peer.supports(RECONNECT) && peer != BORINGSSL_HYBRID;
      case TARGETS -> peer == JDK_TLS13 || peer == GRAPHENE || peer == GRAPHENE_UNSIGNED;
      case SHORT -> false;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
