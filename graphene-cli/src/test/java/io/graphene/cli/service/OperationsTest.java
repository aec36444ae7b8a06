package io.graphene.cli.service;

import static io.graphene.cli.harness.Cli.graphene;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.cli.harness.StatusPages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsTest {
  private static final String ANY_PORT = "127.0.0.1:0";
  private static final String INSTANCE =
      """
      listen = "127.0.0.1:0"
      status = "127.0.0.1:0"
      identity = "orders"
      pinned = "pins.json"
      echo = true
      """;

  @TempDir Path folder;
  private PinnedMembers members;
  private Path config;

  @BeforeEach
  void makeMembers() {
    members = new PinnedMembers(folder);
    config = folder.resolve("service.toml");
  }

  @Test
  void anInstanceReportsItsHealthAndItsFigures() throws IOException {
    try (Running instance = members.instance("--echo", "--status", ANY_PORT).start()) {
      call(instance).run().ok();
      call(instance).with("--unsigned").run().failure(1);

      StatusPages pages = new StatusPages(instance);
      assertThat(pages.code("/healthz")).isEqualTo(200);
      assertThat(pages.code("/readyz")).isEqualTo(200);
      assertThat(pages.code("/other")).isEqualTo(404);
      assertThat(pages.metric("graphene_handshakes_total{result=\"ok\"}")).isOne();
      assertThat(pages.metric("graphene_handshakes_total{result=\"signing_required\"}")).isOne();
      assertThat(pages.metric("graphene_reconnections_total{result=\"ok\"}")).isZero();
      assertThat(pages.metric("graphene_call_duration_seconds_bucket{le=\"+Inf\"}")).isOne();
      assertThat(pages.metric("graphene_ready")).isOne();
      assertThat(pages.metrics())
          .contains("\ngraphene_sessions ", "\ngraphene_crypto_provider{job=\"signatures\"");
    }
  }

  @Test
  void aChangedAllowListAppliesAndABrokenFileChangesNothing() throws IOException {
    Files.writeString(config, INSTANCE + "allow = ['dev/*']");
    try (Running instance = graphene("instance", "--config", config).start()) {
      StatusPages pages = new StatusPages(instance);
      assertThat(call(instance).run().failure(1)).contains("NOT_ALLOWED");

      Files.writeString(config, INSTANCE + "allow = ['prod/checkout']");
      awaitReloads(pages, "ok", 1);
      call(instance).run().ok();

      Files.writeString(config, INSTANCE + "allow = ['dev/*', 'not a name']");
      awaitReloads(pages, "failed", 1);
      call(instance).run().ok();
    }
  }

  @Test
  void aCallerThatLeavesTheAllowListLosesItsOpenStream() throws IOException {
    Files.writeString(config, INSTANCE + "allow = 'prod/*'");
    try (Running instance = graphene("instance", "--config", config).start();
        Running tunnel =
            members
                .client("tunnel", instance.address(), "--listen", ANY_PORT, "--status", ANY_PORT)
                .start();
        Socket open = new Socket(InetAddress.getLoopbackAddress(), tunnel.port())) {
      open.setSoTimeout(60_000);
      assertThat(echoes(open)).isTrue();
      assertThat(new StatusPages(tunnel).metric("graphene_tunnel_connections")).isOne();
      assertThat(new StatusPages(tunnel).code("/readyz")).isEqualTo(200);

      Files.writeString(config, INSTANCE + "allow = 'dev/*'");

      assertThatThrownBy(open.getInputStream()::read).isInstanceOf(SocketException.class);
    }
  }

  @Test
  void aFrontEndTakesItsNewInstancesFromItsFile() throws IOException {
    String common = "listen = '127.0.0.1:0'\nstatus = '127.0.0.1:0'\n";
    try (Socket deaf = new Socket();
        Running instance = members.instance("--echo").start();
        Running frontEnd = frontEndBefore(deaf, common)) {
      StatusPages pages = new StatusPages(frontEnd);
      assertThat(pages.code("/readyz")).isEqualTo(503);
      assertThat(pages.code("/healthz")).isEqualTo(200);

      Files.writeString(config, common + "instance = '" + instance.address() + "'");
      await().atMost(60, SECONDS).until(() -> pages.code("/readyz") == 200);

      call(frontEnd).run().ok();
      assertThat(pages.metric("graphene_cfe_instances{state=\"ready\"}")).isOne();
      assertThat(pages.metric("graphene_cfe_handshakes_total")).isOne();
    }
  }

  @Test
  void aProcessReloadsOnSighupAndDrainsOnSigterm() throws IOException {
    Files.writeString(config, INSTANCE + "allow = '*'");
    try (Running instance = graphene("instance", "--config", config).child().start();
        Running tunnel =
            members.client("tunnel", instance.address(), "--listen", ANY_PORT).start()) {
      StatusPages pages = new StatusPages(instance);
      instance.hangUp();
      awaitReloads(pages, "ok", 1);
      Files.writeString(config, INSTANCE + "allow = '*'\nunsigned = true");
      instance.awaitErr("a change to unsigned needs a restart");

      try (Socket open = new Socket(InetAddress.getLoopbackAddress(), tunnel.port())) {
        assertThat(echoes(open)).isTrue();
        instance.terminate();
        await().atMost(60, SECONDS).until(() -> pages.code("/readyz") == 503);
        assertThat(echoes(open)).isTrue();
      }

      Result result = instance.result().ok();
      assertThat(result.out().lines()).hasSize(2).first().asString().startsWith("listening on");
    }
  }

  @Test
  void aPortInUseIsOneLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + taken.getLocalPort();
      Files.writeString(config, INSTANCE + "allow = '*'");
      Cli[] services = {
        graphene("instance", "--config", config, "--listen", address),
        graphene("instance", "--config", config, "--status", address),
        graphene("cfe", "--instance", address, "--listen", address),
        members.client("tunnel", address, "--listen", address)
      };
      for (Cli service : services) {
        assertThat(service.run().failure(1)).contains("cannot listen on " + address, "in use");
      }
    }
  }

  @Test
  void aMalformedOrMissingConfigurationIsOneLine() throws IOException {
    assertThat(graphene("cfe", "--config", config).run().failure(2)).contains("service.toml");

    Files.writeString(config, "lisen = '127.0.0.1:0'");
    assertThat(graphene("cfe", "--config", config).run().failure(2)).contains("'lisen'");
  }

  private Running frontEndBefore(Socket deaf, String settings) throws IOException {
    deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Files.writeString(config, settings + "instances-file = 'instances'");
    Files.writeString(folder.resolve("instances"), "127.0.0.1:" + deaf.getLocalPort());
    return graphene("cfe", "--config", config).start();
  }

  private Cli call(Running service) {
    return members.client("call", service.address());
  }

  private static boolean echoes(Socket socket) throws IOException {
    socket.getOutputStream().write(7);
    return socket.getInputStream().read() == 7;
  }

  private static void awaitReloads(StatusPages pages, String result, int count) {
    String series = "graphene_config_reloads_total{result=\"" + result + "\"}";
    await().atMost(60, SECONDS).until(() -> pages.metric(series) >= count);
  }
}
