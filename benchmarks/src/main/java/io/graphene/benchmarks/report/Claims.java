package io.graphene.benchmarks.report;

import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.measure.Results.Timing;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The paper's two claims for a reconnection against TLS 1.3, and whether a run bears them out. */
final class Claims {
  private static final List<Peer> OURS =
      List.of(Peer.GRAPHENE, Peer.GRAPHENE_UNSIGNED, Peer.GRAPHENE_PAPER);

  private static final List<Claim> CLAIMS =
      List.of(
          new Claim("90% less server time", 0.90, Timing::serverMicros, 100),
          new Claim("90% less server time", 0.90, Timing::serverMicros, Cell.MB),
          new Claim("54% less bandwidth", 0.54, Timing::wireBytes, 100));

  private record Claim(String text, double saving, ToDoubleFunction<Timing> figure, int size) {}

  private Claims() {}

  /** Returns the savings over a full TLS handshake and over a resumed one, each with a verdict. */
  static Table table(Results results) {
    Table table =
        new Table("Claim", "Size", "Against JDK TLS 1.3", "Signed", "Unsigned", "Paper suite");
    for (Claim claim : CLAIMS) {
      for (Workload tls : List.of(Workload.FIRST, Workload.RECONNECT)) {
        Optional<Timing> rival = results.timingOf(new Cell(Peer.JDK_TLS13, tls, claim.size()));
        List<String> verdicts =
            OURS.stream()
                .map(peer -> results.timingOf(new Cell(peer, Workload.RECONNECT, claim.size())))
                .map(ours -> ours.flatMap(o -> rival.map(r -> verdict(claim, o, r))).orElse(""))
                .toList();
        if (!verdicts.stream().allMatch(String::isEmpty)) {
          table.row(
              claim.text(),
              Cell.sizeName(claim.size()),
              tls == Workload.FIRST ? "full handshake" : "resumed",
              verdicts.get(0),
              verdicts.get(1),
              verdicts.get(2));
        }
      }
    }
    return table;
  }

  private static String verdict(Claim claim, Timing ours, Timing rival) {
    double saving = 1 - claim.figure().applyAsDouble(ours) / claim.figure().applyAsDouble(rival);
    return String.format(
        Locale.ROOT,
        "%s: %.1f%% %s",
        saving >= claim.saving() ? "holds" : "**fails**",
        Math.abs(saving) * 100,
        saving < 0 ? "more" : "less");
  }
}
