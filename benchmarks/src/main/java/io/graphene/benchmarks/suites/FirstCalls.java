package io.graphene.benchmarks.suites;

import io.graphene.Suite;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.GrapheneEcho;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.internal.crypto.Secret;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Times connecting, a full handshake, one call of 100 bytes, and closing. */
final class FirstCalls {
  private static final byte[] BODY = Secret.randomBytes(100);

  private FirstCalls() {}

  static Table measure() {
    Table table = new Table("Peer", "Calls", "Time (ms)", "Time over TLS's");
    double tls = millis(Peer.JDK_TLS13.start(Workload.FIRST), Duration.ofSeconds(12));
    table.row(Peer.JDK_TLS13.title(), "unsigned", tls, Table.ratio(1));
    for (Suite suite : List.of(Suite.DIVERSE_2, Suite.DIVERSE_3, Suite.DIVERSE_4)) {
      for (boolean signed : List.of(false, true)) {
        // The first cell also compiles the code that they all share.
        int warmUp = suite.equals(Suite.DIVERSE_2) && !signed ? 12 : 2;
        double time =
            millis(new GrapheneEcho(Workload.FIRST, suite, signed), Duration.ofSeconds(warmUp));
        table.row("`" + suite + "`", signed ? "signed" : "unsigned", time, Table.ratio(time / tls));
      }
    }
    return table;
  }

  private static double millis(EchoServer server, Duration warmUp) {
    try (server;
        EchoClient client = server.newClient(server.address())) {
      long calls = callFor(client, warmUp);
      long start = System.nanoTime();
      long timed = callFor(client, Duration.ofSeconds(3));
      long nanos = System.nanoTime() - start;
      if (!server.handshakes().equals(Workload.FIRST.handshakes(calls + timed))) {
        throw new IllegalStateException((calls + timed) + " calls made " + server.handshakes());
      }
      return nanos / 1e6 / timed;
    }
  }

  private static long callFor(EchoClient client, Duration time) {
    long calls = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); calls++) {
      if (!Arrays.equals(client.call(BODY).join(), BODY)) {
        throw new IllegalStateException("a response differs from its request");
      }
    }
    return calls;
  }
}
