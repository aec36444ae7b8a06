package io.graphene.cli.server;

import static io.graphene.cli.harness.Cli.graphene;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Receipt;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstanceTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir Path folder;
  private PinnedMembers members;

  @BeforeEach
  void makeMembers() {
    members = new PinnedMembers(folder);
  }

  @Test
  void itAcceptsTheSuitesAndTheModeThatItIsGiven() {
    try (Running instance =
        members
            .instance("--echo", "--suite", "paper", "--suite", "default", "--unsigned")
            .start()) {
      for (String flag : new String[] {"--suite=paper", "--suite=default", "--unsigned"}) {
        Result result = members.client("call", instance.address(), flag).input("hi").run();
        assertThat(result.ok().out()).isEqualTo("hi");
      }
    }
  }

  @Test
  void aCallIsAnsweredOnlyOnceItsReceiptIsStored() throws IOException {
    Path receipts = folder.resolve("receipts");
    try (Running instance = members.instance("--echo", "--receipts", receipts).start()) {
      members.client("call", instance.address()).input("pay 5").run().ok();

      Path[] files = list(receipts);
      assertThat(files).hasSize(1);
      Receipt receipt = Receipt.parse(Files.readAllBytes(files[0]));
      receipt.verify(members.anchor());
      assertThat(receipt.signer().name()).isEqualTo("prod/checkout");
      assertThat(receipt.matchesRequest("pay 5".getBytes(UTF_8))).isTrue();

      Files.move(receipts, folder.resolve("moved"));
      Files.createFile(receipts);
      Result unrecorded = members.client("call", instance.address()).input("pay 6").run();
      assertThat(unrecorded.failure(1)).contains("HANDLER_FAILED");
      assertThat(unrecorded.out()).isEmpty();
    }
  }

  @Test
  void aReceiptsFolderThatCannotBeWrittenStopsTheStart() {
    assertThat(members.instance("--echo", "--receipts", members.pins()).run().failure(1))
        .contains("cannot write");
  }

  @Test
  void anEchoInstanceEchoesATunnelledStream() throws IOException {
    try (Running instance = members.instance("--echo").start();
        Running tunnel = tunnel(instance);
        Socket socket = new Socket(LOOPBACK, tunnel.port())) {
      socket.getOutputStream().write("hello".getBytes(UTF_8));
      socket.shutdownOutput();

      assertThat(socket.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo("hello");
    }
  }

  @Test
  void aTargetLearnsTheCallerFromTheProxyHeader() throws IOException {
    try (ServerSocket target = new ServerSocket(0, 50, LOOPBACK);
        Running instance =
            members
                .instance("--target", "127.0.0.1:" + target.getLocalPort(), "--proxy-protocol")
                .start();
        Running tunnel = tunnel(instance);
        Socket socket = new Socket(LOOPBACK, tunnel.port())) {
      socket.getOutputStream().write("hello".getBytes(UTF_8));
      socket.shutdownOutput();

      String received = "";
      while (!received.endsWith("hello")) { // The instance's own probes come too.
        try (Socket accepted = target.accept()) {
          received = new String(accepted.getInputStream().readAllBytes(), UTF_8);
        }
      }
      assertThat(received).startsWith("\r\n\r\n\0\r\nQUIT\n").contains("prod/checkout");
    }
  }

  @Test
  void aPlaintextEndBeyondLoopbackNeedsItsFlag() throws IOException {
    try (ServerSocket own = new ServerSocket(0, 1, LOOPBACK)) {
      String everywhere = "0.0.0.0:" + own.getLocalPort();
      String local = "127.0.0.1:" + own.getLocalPort();

      assertThat(members.instance("--target", everywhere).run().failure(1))
          .contains(everywhere, "--allow-remote-target");
      assertThat(members.client("tunnel", local, "--listen", everywhere).run().failure(1))
          .contains(everywhere, "--allow-remote-listen");
    }
  }

  @Test
  void flagsThatAreMissingOrAtOddsAreBadUsage() {
    assertThat(graphene("instance", "--echo").run().failure(2)).contains("--listen is missing");
    assertThat(graphene("instance", "--listen", "127.0.0.1:0").run().failure(2))
        .contains("--allow is missing");
    assertThat(members.instance().run().failure(2)).contains("--echo", "--target");
    assertThat(members.instance("--echo", "--proxy-protocol").run().failure(2))
        .contains("--target");
    assertThat(graphene("cfe", "--listen", "127.0.0.1:0").run().failure(2)).contains("--instance");
  }

  private Running tunnel(Running instance) {
    return members.client("tunnel", instance.address(), "--listen", "127.0.0.1:0").start();
  }

  private static Path[] list(Path folder) throws IOException {
    try (var files = Files.list(folder)) {
      return files.toArray(Path[]::new);
    }
  }
}
