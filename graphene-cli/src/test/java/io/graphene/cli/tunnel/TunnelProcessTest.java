package io.graphene.cli.tunnel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.graphene.testing.Background;
import io.graphene.testing.KnownBytes;
import io.graphene.testing.PlainServer;
import io.graphene.testing.Tools;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TunnelProcessTest {
  private static final String[] SMALL = {
    "-Xmx128m", "-XX:MaxDirectMemorySize=64m", "-XX:TieredStopAtLevel=4"
  };

  @TempDir Path folder;

  @Test
  void curlUploadsAndDownloads() throws Exception {
    Path curl = Tools.find("curl");
    HttpServer web =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext(
        "/",
        exchange -> {
          byte[] body = exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    web.start();
    Path sent = folder.resolve("sent");
    Path back = folder.resolve("back");
    try (Ends ends = new Ends(folder, web.getAddress().getPort());
        var out = Files.newOutputStream(sent)) {
      KnownBytes.write(out, 2_000_000);

      Tools.run(curl, "-q", "-sSf", "--noproxy", "*", "-T", sent, "-o", back, ends.tunnel.address())
          .ok();

      assertThat(Files.mismatch(sent, back)).isEqualTo(-1);
    } finally {
      web.stop(0);
    }
  }

  @Test
  void fiveGibibytesPassAHundredStalledReadersInSmallProcesses() throws Exception {
    long huge = 5L << 30;
    long each = 12_000_000;
    AtomicLong written = new AtomicLong();
    PlainServer.Service feed =
        socket -> {
          switch (socket.getInputStream().read()) {
            case 'h' -> KnownBytes.write(socket.getOutputStream(), huge);
            case 's' -> KnownBytes.write(socket.getOutputStream(), each, written::addAndGet);
            default -> {}
          }
        };
    try (PlainServer target = new PlainServer(feed);
        Ends ends = new Ends(folder, target.port(), SMALL)) {
      List<Socket> stalled = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        stalled.add(ends.connect());
        stalled.get(i).getOutputStream().write('s');
      }

      try (Socket socket = ends.connect()) {
        socket.getOutputStream().write('h');
        assertThat(KnownBytes.check(socket.getInputStream())).isEqualTo(huge);
      }

      assertThat(Background.stalled(written)).as("the senders wait").isLessThan(100 * each);
      for (Socket socket : stalled) {
        try (socket) {
          assertThat(KnownBytes.check(socket.getInputStream())).isEqualTo(each);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKilledHopResetsBothEnds(boolean killTunnel) throws Exception {
    CompletableFuture<Integer> atTarget = new CompletableFuture<>();
    PlainServer.Service service =
        socket -> {
          if (socket.getInputStream().read() == 1) {
            socket.getOutputStream().write(2);
            Background.complete(atTarget, socket.getInputStream()::read);
          }
        };
    // The second run also covers NIO and pure-Java cryptography.
    try (PlainServer target = new PlainServer(service);
        Ends ends = new Ends(folder, target.port(), "-Dgraphene.native=" + killTunnel);
        Socket socket = ends.connect()) {
      socket.getOutputStream().write(1);
      assertThat(socket.getInputStream().read()).isEqualTo(2);

      (killTunnel ? ends.tunnel : ends.instance).kill();

      assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketException.class);
      assertThatThrownBy(atTarget::get).hasCauseInstanceOf(SocketException.class);
    }
  }

  @Test
  void bareProbesLogNothingAndNeverReachTheTarget() throws Exception {
    try (PlainServer target = new PlainServer(PlainServer.ECHO);
        Ends ends = new Ends(folder, target.port(), "-Xmx128m")) {
      for (int i = 0; i < 20; i++) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), ends.instance.port())) {
          probe.setSoLinger(i % 2 == 0, 0);
        }
      }
      try (Socket socket = ends.connect()) {
        socket.getOutputStream().write(1);
        assertThat(socket.getInputStream().read()).isEqualTo(1);
      }

      assertThat(target.connections()).as("the check at the start, and one client").isEqualTo(2);
      assertThat(ends.instance.err()).doesNotContain("WARN", "ERROR");
    }
  }
}
