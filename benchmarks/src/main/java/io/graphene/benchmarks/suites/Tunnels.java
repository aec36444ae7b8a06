package io.graphene.benchmarks.suites;

import static io.graphene.benchmarks.peers.EchoServer.HOST;

import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;

/** Times a plain TCP program through one tunnel of k layers, and through k nested socat tunnels. */
final class Tunnels {
  private static final List<Suite> SUITES =
      List.of(Suite.DEFAULT, Suite.DIVERSE_2, Suite.DIVERSE_3, Suite.DIVERSE_4);

  // Innermost first. OpenSSL's TLS has Camellia only with CBC and HMAC, and has no Serpent.
  private static final List<String> CIPHERS =
      Stream.of("AES256-GCM-SHA384", "CHACHA20-POLY1305", "CAMELLIA256-SHA384", "AES256-CCM")
          .map(cipher -> "ECDHE-ECDSA-" + cipher)
          .toList();

  private static final List<Integer> MEGABYTES = List.of(1, 100, 1000);
  private static final Duration TIME = Duration.ofSeconds(1);
  private static final Duration CAP = Duration.ofSeconds(6);
  private static final Pattern LISTENING = Pattern.compile("listening on .*:(\\d+)\\R");

  private Tunnels() {}

  static Table measure() throws IOException, GeneralSecurityException {
    Table table =
        new Table("Layers", "Size (MB)", "Graphene (MB/s)", "socat (MB/s)", "Ratio", "Cap");
    try (Scratch scratch = new Scratch();
        Listener sink = Listener.sink(ServerSocketFactory.getDefault())) {
      Path keys = scratch.path();
      Pki.generate().writeTo(keys);
      for (int layers = 1; layers <= SUITES.size(); layers++) {
        List<Transfer.Result> ours = graphene(Ends.generate(SUITES.get(layers - 1)), sink.port());
        List<Transfer.Result> theirs = socat(layers, keys, sink.port());
        for (int i = 0; i < MEGABYTES.size(); i++) {
          addRow(table, layers, MEGABYTES.get(i), ours.get(i), theirs.get(i));
        }
      }
    }
    return table;
  }

  private static void addRow(
      Table table, int layers, int megabytes, Transfer.Result ours, Transfer.Result theirs) {
    List<String> capped = new ArrayList<>();
    if (ours.bytes() < megabytes * 1_000_000L) {
      capped.add("Graphene at " + ours.bytes() / 1_000_000 + " MB");
    }
    if (theirs.bytes() < megabytes * 1_000_000L) {
      capped.add("socat at " + theirs.bytes() / 1_000_000 + " MB");
    }
    table.row(
        layers,
        megabytes,
        ours.megabytesPerSecond(),
        theirs.megabytesPerSecond(),
        Table.ratio(ours.megabytesPerSecond() / theirs.megabytesPerSecond()),
        String.join(", ", capped));
  }

  private static List<Transfer.Result> graphene(Ends ends, int sink) throws IOException {
    try (GrapheneServer server = ends.server().tunnel(TunnelTarget.of(HOST + ":" + sink)).start();
        GrapheneClient client = ends.client(server.port()).build();
        Tunnel tunnel = Tunnel.builder(client).start()) {
      return through(tunnel.port());
    }
  }

  /** Builds the chain from the sink outwards: k servers that unwrap, then k clients that wrap. */
  private static List<Transfer.Result> socat(int layers, Path keys, int sink) throws IOException {
    List<Child> chain = new ArrayList<>();
    try {
      int port = sink;
      for (int layer = 0; layer < layers; layer++) {
        String listen = "OPENSSL-LISTEN:0" + tls(layer, keys, "server");
        port = link(chain, listen, "TCP:" + HOST + ":" + port);
      }
      for (int layer = layers - 1; layer >= 0; layer--) {
        String connect = "OPENSSL:" + HOST + ":" + port + tls(layer, keys, "client");
        port = link(chain, "TCP-LISTEN:0", connect);
      }
      return through(port);
    } finally {
      chain.forEach(Child::close);
    }
  }

  private static int link(List<Child> chain, String listen, String connect) throws IOException {
    // Its default buffer of 8 KiB would hold it back. It logs the port that it picked.
    Child socat =
        Child.program(
            "socat",
            "-d",
            "-d",
            "-lf/dev/stdout",
            "-b262144",
            listen + ",bind=" + HOST + ",nodelay",
            connect + ",nodelay");
    chain.add(socat);
    return Integer.parseInt(socat.awaitOutput(LISTENING).group(1));
  }

  private static String tls(int layer, Path keys, String side) {
    // TLS 1.3 has no Camellia, and socat can name only the ciphers of TLS 1.2.
    return ",max-version=TLS1.2,cipher=%s,cafile=%s,cert=%s,key=%s"
        .formatted(
            CIPHERS.get(layer),
            keys.resolve("ca.crt"),
            keys.resolve(side + ".crt"),
            keys.resolve(side + ".key"));
  }

  private static List<Transfer.Result> through(int port) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(30_000);
      Transfer transfer = new Transfer(socket.getInputStream(), socket.getOutputStream());
      var _ = transfer.median(10_000_000, TIME.multipliedBy(2), CAP);
      List<Transfer.Result> results = new ArrayList<>();
      for (int megabytes : MEGABYTES) {
        results.add(transfer.median(megabytes * 1_000_000L, TIME, CAP));
      }
      return results;
    }
  }
}
