package io.graphene.benchmarks.udp;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.measure.Caller;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.GrapheneEcho;
import io.graphene.benchmarks.peers.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Times calls over UDP. Each peer has a JVM of its own, which holds both of its ends. */
public final class Main {
  private static final long ROUND = MILLISECONDS.toNanos(400);
  private static final int ROUNDS = 5;

  private enum Case {
    RECONNECT("Reconnect, 100 B", Workload.RECONNECT, 100, 0, 8),
    OPEN("Open, 100 B", Workload.OPEN, 100, 0, 2),
    BULK("Open, 1 MB", Workload.OPEN, 1_000_000, 0, 3),
    LOSSY("Open, 1 MB, 2% loss", Workload.OPEN, 1_000_000, 0.02, 2);

    final String title;
    final Workload workload;
    final int size;
    final double loss;
    final int warmUpSeconds;

    Case(String title, Workload workload, int size, double loss, int warmUpSeconds) {
      this.title = title;
      this.workload = workload;
      this.size = size;
      this.loss = loss;
      this.warmUpSeconds = warmUpSeconds;
    }
  }

  private enum Contender {
    UDP("Graphene UDP, signed"),
    UDP_UNSIGNED("Graphene UDP, unsigned"),
    TCP("Graphene TCP, signed"),
    TCP_UNSIGNED("Graphene TCP, unsigned"),
    DTLS("JDK DTLS 1.2"),
    QUIC("Netty QUIC");

    final String title;

    Contender(String title) {
      this.title = title;
    }

    List<Case> cases() {
      return switch (this) {
        case DTLS -> List.of(Case.RECONNECT);
        case TCP, TCP_UNSIGNED -> List.of(Case.RECONNECT, Case.OPEN, Case.BULK);
        default -> List.of(Case.values());
      };
    }

    EchoServer start(Workload workload) {
      return switch (this) {
        case UDP, UDP_UNSIGNED -> new GrapheneEcho(workload, Suite.DEFAULT, this == UDP, true);
        case TCP, TCP_UNSIGNED -> new GrapheneEcho(workload, Suite.DEFAULT, this == TCP, false);
        case DTLS -> new DtlsEcho();
        case QUIC -> new QuicEcho(workload);
      };
    }
  }

  private Main() {}

  /** Prints the tables or, given a peer and perhaps some cases, that peer's microseconds. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length > 0) {
      Contender peer = Contender.valueOf(arguments[0]);
      List<Case> named = Arrays.stream(arguments).skip(1).map(Case::valueOf).toList();
      (named.isEmpty() ? peer.cases() : named)
          .forEach(each -> System.out.println(measure(peer, each)));
      return;
    }
    Map<Contender, List<Double>> micros = new EnumMap<>(Contender.class);
    for (Contender peer : Contender.values()) {
      try (Child child = Child.java(List.of(), Main.class, peer.name())) {
        micros.put(
            peer, child.awaitSuccess(Duration.ofMinutes(2)).lines().map(Double::valueOf).toList());
      }
    }
    System.out.println(Machine.describe() + "\n\n" + report(micros));
  }

  private static Table report(Map<Contender, List<Double>> micros) {
    Table table =
        new Table("Workload", "Peer", "µs a call", "Over UDP, signed", "Over UDP, unsigned");
    for (Case each : Case.values()) {
      Function<Contender, Double> time =
          peer -> requireNonNull(micros.get(peer)).get(peer.cases().indexOf(each));
      for (Contender peer : Contender.values()) {
        if (peer.cases().contains(each)) {
          double own = time.apply(peer);
          table.row(
              each.title,
              peer.title,
              own,
              Table.ratio(own / time.apply(Contender.UDP)),
              Table.ratio(own / time.apply(Contender.UDP_UNSIGNED)));
        }
      }
    }
    return table;
  }

  /** Returns the median round's mean, in microseconds. */
  private static double measure(Contender peer, Case what) {
    try (EchoServer server = peer.start(what.workload);
        LossyPath path = what.loss == 0 ? null : new LossyPath(server.address(), what.loss);
        Caller caller =
            new Caller(
                what.workload,
                what.size,
                server,
                path == null ? server.address() : path.address())) {
      caller.callFor(SECONDS.toNanos(what.warmUpSeconds));
      double[] means = new double[ROUNDS];
      for (int i = 0; i < ROUNDS; i++) {
        long start = System.nanoTime();
        long calls = caller.callFor(ROUND);
        means[i] = (System.nanoTime() - start) / 1000.0 / calls;
      }
      caller.checkHandshakes(what.workload);
      Arrays.sort(means);
      return means[ROUNDS / 2];
    }
  }
}
