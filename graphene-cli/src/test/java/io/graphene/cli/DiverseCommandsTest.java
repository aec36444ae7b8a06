package io.graphene.cli;

import static io.graphene.cli.harness.Cli.graphene;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Running;
import io.graphene.internal.crypto.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The diverse suites as docs/suites.md shows them on the command line. */
class DiverseCommandsTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int PATIENCE_MILLIS = 60_000;

  @TempDir private Path dir;

  @Test
  void aKeyServersMembersCallAndAReceiptNamesItsSuite() throws IOException {
    Path cks = dir.resolve("cks");
    Path receipt = dir.resolve("receipt.json");
    graphene("cks", "init", "--dir", cks, "--address", "127.0.0.1:0", "--suite", "diverse-2")
        .run()
        .ok();
    try (Running keyServer = graphene("cks", "run", "--dir", cks).start()) {
      for (String name : List.of("orders", "checkout")) {
        Cli token = graphene("token", name, "--identity", cks.resolve("admin"));
        Path file = dir.resolve(name + ".token");
        Files.write(file, token.with("--key-server", keyServer.address()).run().ok().bytes());
        as(name, "enroll", "--token-file", file).run().ok();
      }
      try (Running instance = instance("diverse-2").with("--echo").start()) {
        Cli call = as("checkout", "call", "orders@" + instance.address()).input("hello");

        assertThat(call.run().failure(1)).contains("the suite default; use diverse-2");
        assertThat(call.with("--suite", "diverse-2", "--receipt", receipt).run().ok().out())
            .isEqualTo("hello");
      }
    }

    Cli verify = graphene("receipt", "verify", receipt, "--trust", cks.resolve("trust.json"));
    assertThat(verify.run().ok().out()).contains("valid signature", "diverse-2");
  }

  @Test
  void aTunnelCarriesAProgramsBytesThroughFourLayers() throws IOException {
    Path pins = pinned("diverse-4");
    byte[] bytes = Secret.randomBytes(50_000);
    try (ServerSocket target = new ServerSocket(0, 50, LOOPBACK);
        Running instance =
            instance("diverse-4")
                .with("--pinned", pins, "--target", "127.0.0.1:" + target.getLocalPort())
                .start();
        Running tunnel =
            as("checkout", "tunnel", "orders@" + instance.address(), "--listen", "127.0.0.1:0")
                .with("--pinned", pins, "--suite", "diverse-4")
                .start();
        Socket near = new Socket(LOOPBACK, tunnel.port())) {
      target.setSoTimeout(PATIENCE_MILLIS);
      near.setSoTimeout(PATIENCE_MILLIS);
      near.getOutputStream().write(bytes);
      near.shutdownOutput();
      echoOnce(target);

      assertThat(near.getInputStream().readAllBytes()).isEqualTo(bytes);
    }
  }

  @Test
  void eachCommandRefusesAnIdentityThatLacksAKeyWithoutWaitingForAPeer() throws IOException {
    Path pins = pinned("diverse-2");
    try (ServerSocket silent = new ServerSocket(0, 1, LOOPBACK)) {
      String target = "checkout@127.0.0.1:" + silent.getLocalPort();

      for (Cli command :
          List.of(
              instance("diverse-3").with("--echo"),
              as("orders", "call", target, "--suite", "diverse-3"),
              as("orders", "tunnel", target, "--listen", "127.0.0.1:0", "--suite", "diverse-3"))) {
        assertThat(command.with("--pinned", pins).run().failure(1))
            .contains("orders has no rsa-3072 root key", "--suite diverse-3");
      }
    }
  }

  private Path pinned(String suite) {
    Path pins = dir.resolve("pins.json");
    for (String name : List.of("orders", "checkout")) {
      as(name, "identity", "create", name, "--suite", suite).run().ok();
      graphene("identity", "pin", pins, dir.resolve(name)).run().ok();
    }
    return pins;
  }

  private Cli instance(String suite) {
    return as("orders", "instance", "--listen", "127.0.0.1:0", "--allow", "checkout")
        .with("--suite", suite);
  }

  private Cli as(String name, Object... words) {
    return graphene(words).with("--identity", dir.resolve(name));
  }

  /** Echoes the first connection that says anything. The instance's health checks say nothing. */
  private static void echoOnce(ServerSocket target) throws IOException {
    for (int tries = 0, echoed = 0; tries < 100 && echoed == 0; tries++) {
      try (Socket socket = target.accept()) {
        socket.setSoTimeout(PATIENCE_MILLIS);
        byte[] bytes = socket.getInputStream().readAllBytes();
        socket.getOutputStream().write(bytes);
        echoed = bytes.length;
      }
    }
  }
}
