package io.graphene.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PeersTest {
  static List<Cell> cells() {
    return Cell.product(List.of(Peer.values()), List.of(Workload.values()), List.of(100));
  }

  @ParameterizedTest
  @MethodSource("cells")
  void callsMakeTheHandshakesOfTheirWorkloadAndOfNoOther(Cell cell) {
    try (EchoServer server = cell.peer().start(cell.workload());
        Caller caller = new Caller(cell, server, server.address())) {
      assertThat(caller.callFor(0) + caller.callFor(0)).isEqualTo(2L * cell.workload().inFlight());

      caller.checkHandshakes(cell.workload());
      for (Workload other : Workload.values()) {
        if (other.policy() != cell.workload().policy()) {
          assertThatIllegalStateException().isThrownBy(() -> caller.checkHandshakes(other));
        }
      }
    }
  }

  @Test
  void theRelayCountsEachByteOnce() throws Exception {
    for (int size : new int[] {0, 100, 200_000}) {
      assertThat(Footprint.wireBytes(new Cell(Peer.PLAINTEXT, Workload.RECONNECT, size)))
          .isEqualTo(2.0 * (Integer.BYTES + size));
    }
  }

  @Test
  void jmhReportsEveryFigureOfACell() throws Exception {
    Cell cell = new Cell(Peer.PLAINTEXT, Workload.OPEN, 100_000);

    Results results =
        Fork.runInTurns(
            List.of(new Fork(cell.peer(), List.of(cell), false, 0, 15)), List.of("-Xms32m"));

    Results.Timing timing = results.timingOf(cell).orElseThrow();
    assertThat(timing.micros()).isPositive();
    assertThat(timing.serverMicros()).isPositive();
    assertThat(timing.addedBytes()).isEqualTo(8);
    // Each side allocates the body once, so counting the client too would double this.
    assertThat(timing.serverAllocated()).isBetween(100_000.0, 190_000.0);
  }
}
