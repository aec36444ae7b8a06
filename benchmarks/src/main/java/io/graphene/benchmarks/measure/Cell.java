package io.graphene.benchmarks.measure;

import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.util.Comparator;
import java.util.List;

/** One thing to time: a peer, a workload, and the bytes in a request and in its response. */
public record Cell(Peer peer, Workload workload, int size) implements Comparable<Cell> {
  public static final int KB = 1024;
  public static final int MB = 1024 * KB;

  private static final Comparator<Cell> ORDER =
      Comparator.comparing(Cell::peer).thenComparing(Cell::workload).thenComparingInt(Cell::size);

  /** Returns every cell of these peers, workloads and sizes that means something. */
  public static List<Cell> product(
      List<Peer> peers, List<Workload> workloads, List<Integer> sizes) {
    return peers.stream()
        .flatMap(peer ->
            workloads.stream()
                .filter(peer::supports)
                .flatMap(workload -> sizes.stream().map(s -> new Cell(peer, workload, s))))
        .toList();
  }

  /** Returns a size as the paper writes it. */
  public static String sizeName(int size) {
    if (size == 0 || size % KB != 0) {
      return size + " B";
    }
    return size % MB == 0 ? size / MB + " MB" : size / KB + " KB";
  }

  @Override
  public int compareTo(Cell other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return peer + " " + workload + " " + sizeName(size);
  }
}
