package io.graphene.benchmarks.suites;

import static io.graphene.benchmarks.peers.EchoServer.HOST;

import io.graphene.GrapheneStream;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.harness.Table;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** Times sending 50 MB over an open connection, on a gigabit link and on bare loopback. */
final class Sends {
  private static final long SIZE = 50_000_000;
  private static final Duration TIME = Duration.ofSeconds(2);

  private Sends() {}

  private interface Sender {
    double millis(int port) throws IOException;
  }

  private record Times(double limited, double unlimited) {
    static Times of(int port, Sender sender) throws IOException {
      double unlimited = sender.millis(port);
      try (Listener link = Listener.gigabitLinkTo(port)) {
        return new Times(sender.millis(link.port()), unlimited);
      }
    }

    void addTo(Table table, String peer, Times tls) {
      table.row(
          peer,
          limited,
          Table.ratio(limited / tls.limited),
          unlimited,
          Table.ratio(unlimited / tls.unlimited));
    }
  }

  static Table measure() throws IOException {
    Table table =
        new Table("Peer", "1 Gbit/s (ms)", "Time over TLS's", "Loopback (ms)", "Time over TLS's");
    Times tls = tls();
    tls.addTo(table, "JDK TLS 1.3", tls);
    for (Suite suite : List.of(Suite.DEFAULT, Suite.DIVERSE_2)) {
      graphene(Ends.generate(suite)).addTo(table, "`" + suite + "`", tls);
    }
    return table;
  }

  private static Times tls() throws IOException {
    Pki pki = Pki.generate();
    SSLContext server =
        context(SslContextBuilder.forServer(pki.server().key(), pki.server().certificate()));
    SSLContext client = context(SslContextBuilder.forClient().trustManager(pki.authority()));
    try (Listener sink = Listener.sink(server.getServerSocketFactory())) {
      return Times.of(
          sink.port(),
          port -> {
            try (var socket = (SSLSocket) client.getSocketFactory().createSocket(HOST, port)) {
              socket.setTcpNoDelay(true);
              socket.setEnabledCipherSuites(new String[] {"TLS_AES_256_GCM_SHA384"});
              return millis(new Transfer(socket.getInputStream(), socket.getOutputStream()));
            }
          });
    }
  }

  private static Times graphene(Ends ends) throws IOException {
    try (GrapheneServer server =
        ends.server()
            .handleStream("send", stream -> new Transfer(stream.input(), stream.output()).receive())
            .start()) {
      return Times.of(
          server.address().getPort(),
          port -> {
            try (GrapheneClient client = ends.client(port).build();
                GrapheneStream stream = client.openStream("send")) {
              return millis(new Transfer(stream.input(), stream.output()));
            }
          });
    }
  }

  private static SSLContext context(SslContextBuilder builder) throws IOException {
    return ((JdkSslContext) builder.sslProvider(SslProvider.JDK).build()).context();
  }

  private static double millis(Transfer transfer) throws IOException {
    Duration uncapped = Duration.ofMinutes(1);
    var _ = transfer.median(SIZE, TIME, uncapped);
    return transfer.median(SIZE, TIME, uncapped).nanos() / 1e6;
  }
}
