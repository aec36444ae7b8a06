package io.graphene.benchmarks.report;

import static io.graphene.benchmarks.peers.Workload.FIRST;
import static io.graphene.benchmarks.peers.Workload.OPEN;
import static io.graphene.benchmarks.peers.Workload.RECONNECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Primitives;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.measure.Results.Timing;
import io.graphene.benchmarks.page.Page;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private final Results results =
      new Results(
          "a test.",
          List.of(
              reconnect(Peer.PLAINTEXT, 37, 208),
              reconnect(Peer.JDK_TLS13, 1000, 2000),
              reconnect(Peer.BORINGSSL_HYBRID, 900, 3000),
              reconnect(Peer.BORINGSSL_X25519, 300, 1000),
              reconnect(Peer.GRAPHENE, 200, 1000),
              reconnect(Peer.GRAPHENE_UNSIGNED, 80, 450)),
          List.of(),
          List.of(new Primitives(10, 15, 30, 40, 1, 0, 0, 0.5)));

  @Test
  void aTargetIsJudgedAgainstTheFastestOfItsPeers() {
    assertThat(Targets.speed(results).toString())
        .contains("| signed | 200 | JDK TLS 1.3 | 1,000 | 5.00x | 5.00x | met |")
        .contains("| unsigned | 80.0 | BoringSSL, X25519 | 300 | 3.75x | 4.00x | **missed** |")
        .doesNotContain("First");
  }

  @Test
  void aFloorIsPlaintextPlusThePrimitivesThatTheCallWaitsFor() {
    // 37, two records sealed and opened at 1 each way, two signatures at 25, and 18 blocks at 0.5.
    assertThat(Targets.speed(results).toString())
        .contains("| 5.00x | met | 10.0x |", "| 4.00x | **missed** | 7.32x |");
  }

  @Test
  void aHandshakeAddsARoundTripToTheFloor() {
    List<Timing> timings =
        List.of(
            reconnect(Peer.PLAINTEXT, 37, 208),
            timing(Peer.PLAINTEXT, OPEN, 15),
            timing(Peer.JDK_TLS13, FIRST, 3500),
            timing(Peer.GRAPHENE_UNSIGNED, FIRST, 700));
    // 37 + 15, 4 for records, four agreements at 30, 40 for the KEM, 50 to sign, 168 blocks at 0.5.
    assertThat(Targets.speed(new Results("", timings, List.of(), results.primitives())).toString())
        .contains("| 5.00x | 6.00x | **missed** | 10.0x |");
  }

  @Test
  void aLimitOnBytesLeavesOutBothBodies() {
    assertThat(Targets.size(results).toString())
        .contains(", signed | 800 | 450 | **missed** |")
        .contains(", unsigned | 250 | 250 | met |");
  }

  @Test
  void aClaimHoldsOnlyIfItsSavingIsReached() {
    assertThat(Claims.table(results).toString())
        .contains("server time | 100 B | resumed | **fails**: 80.0% less | holds: 92.0% less |")
        .contains("bandwidth | 100 B | resumed | **fails**: 50.0% less | holds: 77.5% less |");
  }

  @Test
  void savedResultsReadBackTheSame(@TempDir Path folder) throws IOException {
    results.write(folder.resolve("results.json"));

    assertThat(Results.read(folder.resolve("results.json"))).isEqualTo(results);
  }

  @Test
  void aPageChangesOnlyBetweenItsMarks(@TempDir Path folder) throws IOException {
    String page = "above\n<!-- begin a -->%s<!-- end a -->\nbelow\n";
    Path file = Files.writeString(folder.resolve("page.md"), page.formatted("old"));

    new Page(file, "a").replace("new $1\n");

    assertThatIOException().isThrownBy(() -> new Page(file, "b").replace("text"));
    assertThatIOException().isThrownBy(() -> new Page(file, "a").replace("\n"));
    assertThat(Files.readString(file)).isEqualTo(page.formatted("\n\nnew $1\n\n"));
  }

  private static Timing timing(Peer peer, Workload workload, double micros) {
    return new Timing(new Cell(peer, workload, 100), micros, 0, 0, 0, 0, 0);
  }

  private static Timing reconnect(Peer peer, double micros, double wireBytes) {
    return new Timing(new Cell(peer, RECONNECT, 100), micros, 0, micros / 2, 0, wireBytes, 0);
  }
}
