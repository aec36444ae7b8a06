package io.graphene.cli.fleet;

import static io.graphene.ConnectionPolicy.RECONNECT;
import static io.graphene.cli.fleet.Load.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Running;
import io.graphene.cli.harness.StatusPages;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Front ends as real processes, before an instance in this JVM that notes each call it runs. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no SIGTERM")
class FrontEndProcessTest {
  /** Answers take a moment, so that calls are in flight whenever something happens. */
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(20, MILLISECONDS, Runnable::run);

  private final Identity orders = Identity.generate("prod/orders");
  private final Identity checkout = Identity.generate("prod/checkout");
  private final TrustAnchor pins = TrustAnchor.pinning(orders, checkout);
  private final Queue<String> ran = new ConcurrentLinkedQueue<>();
  private final GrapheneServer instance =
      GrapheneServer.builder(orders)
          .host("127.0.0.1")
          .port(0)
          .pinnedKeys(pins)
          .allow(checkout.name())
          .permitUnsigned()
          .handleAsync(
              "echo",
              request -> {
                ran.add(request.text());
                return CompletableFuture.supplyAsync(() -> Response.of(request.body()), LATER);
              })
          .start();

  @AfterEach
  void stopInstance() {
    instance.shutdown(Duration.ZERO);
  }

  @Test
  void sigtermUnderLoadFailsNoCallAndKillRepeatsNone() {
    // With a day of grace, it exits only because every client leaves.
    try (Running first = cfe().with("--grace", "24h").child().start();
        Running second = cfe().child().start();
        Running third = cfe().child().start()) {
      String addresses = String.join(",", first.address(), second.address(), third.address());
      Load load = new Load(() -> client(addresses));
      try (load) {
        first.stop().ok();
        load.awaitProgress();
        assertThat(load.failed).isEmpty();

        second.kill();
        load.awaitProgress();
      }

      assertThat(ran).doesNotHaveDuplicates().containsAll(load.answered.keySet());
      assertThat(load.failed.values())
          .allMatch(each -> each.why().reason() == Reason.OUTCOME_UNKNOWN);
    }
  }

  @Test
  void bareProbesLogNothingEvenPastTheLimitOnOpenFiles() throws IOException {
    List<Socket> idle = new ArrayList<>();
    try (Running cfe = cfe().with("--status", "127.0.0.1:0").childWithFewFiles().start();
        GrapheneClient client = client(cfe.address()).build()) {
      cfe.awaitErr("is ready");
      String logAtStart = cfe.err();
      int port = cfe.port();

      for (int i = 0; i < 1000; i++) {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        idle.add(socket);
        socket.setSoLinger(i % 2 == 0, 0);
      }
      assertThat(client.send(Request.of("echo", "hello")).text()).isEqualTo("hello");
      for (Socket socket : idle) {
        socket.close();
      }
      StatusPages status = new StatusPages(cfe);
      soon().until(() -> status.metric("graphene_cfe_pending") == 0);

      assertThat(logAtStart).contains("ulimit -n");
      assertThat(cfe.err()).isEqualTo(logAtStart);
      assertThat(status.metric("graphene_cfe_handshakes_total")).isEqualTo(1);
      assertThat(status.metric("graphene_cfe_refused_total")).isZero();
    }
  }

  @Test
  void fiveThousandClientsReturnAtOnceWhileAnotherKeepsItsDeadlines() throws IOException {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    assumeTrue(system.getMaxFileDescriptorCount() >= 18_000, "it needs ulimit -n 18000");
    Request request = Request.of("echo", "crowd").timeout(Duration.ofMinutes(2));
    List<GrapheneClient> crowd = new ArrayList<>();
    try (Running old = cfe().child().start();
        Running cfe = cfe().with("--status", "127.0.0.1:0").child().start();
        GrapheneClient regular = client(cfe.address()).timeout(Duration.ofSeconds(10)).build()) {
      GrapheneClient.Builder builder =
          client(old.address() + "," + cfe.address()).connectionPolicy(RECONNECT).unsigned();
      // This JVM does all of their handshakes, so it makes the sessions a few at a time.
      while (crowd.size() < 5000) {
        List<GrapheneClient> batch = Stream.generate(builder::build).limit(250).toList();
        crowd.addAll(batch);
        sendFromAll(batch, request).join();
      }
      regular.send(Request.of("echo", "regular"));
      old.stop().ok();
      ran.clear();

      CompletableFuture<Void> returned = sendFromAll(crowd, request);
      do {
        regular.send(Request.of("echo", "regular"));
      } while (!returned.isDone());

      returned.join();
      assertThat(ran).filteredOn("crowd"::equals).hasSize(5000);
      assertThat(new StatusPages(cfe).metric("graphene_cfe_handshakes_total")).isEqualTo(1);
    } finally {
      crowd.forEach(GrapheneClient::close);
    }
  }

  private static CompletableFuture<Void> sendFromAll(
      List<GrapheneClient> clients, Request request) {
    return CompletableFuture.allOf(
        clients.stream().map(each -> each.sendAsync(request)).toArray(CompletableFuture<?>[]::new));
  }

  private Cli cfe() {
    return Cli.graphene(
        "cfe", "--listen", "127.0.0.1:0", "--instance", "127.0.0.1:" + instance.port());
  }

  private GrapheneClient.Builder client(String addresses) {
    return GrapheneClient.builder(checkout)
        .pinnedKeys(pins)
        .target(orders.name() + "@" + addresses);
  }
}
