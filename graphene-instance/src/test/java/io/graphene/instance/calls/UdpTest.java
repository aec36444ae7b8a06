package io.graphene.instance.calls;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphene.ConnectionPolicy;
import io.graphene.DatagramFlow;
import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.FanOut;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.netty.Transport;
import io.graphene.testing.LossyRelay;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The public API over real UDP sockets. */
class UdpTest {
  private final Pair pair = new Pair();
  private final List<String> events = Collections.synchronizedList(new ArrayList<>());
  private final EventListener listener =
      new EventListener() {
        @Override
        public void handshake(Reason failure) {
          events.add(failure == null ? "handshake" : "failed handshake");
        }

        @Override
        public void reconnection(boolean resumed) {
          events.add("reconnection");
        }
      };

  @AfterEach
  void stop() {
    pair.close();
  }

  private static void assertEchoes(GrapheneClient client, int... sizes) {
    for (int size : sizes) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      assertThat(Arrays.equals(client.send(Request.of("echo", body)).body(), body)).isTrue();
    }
  }

  @Tag("every-transport")
  @ParameterizedTest
  @EnumSource
  void callsOfEverySizeArriveWholeOnSeveralEventLoops(ConnectionPolicy policy) {
    int port = pair.start(pair.echoServer().udp().ioThreads(3)).port();

    assertEchoes(
        pair.build(pair.client(port).udp().connectionPolicy(policy)),
        0,
        100,
        2049,
        60_000,
        3 << 20,
        100);
    assertEchoes(pair.build(pair.client(port)), 100);
  }

  @Test
  void aSessionGoesOnThroughLossAndChangesOfPort() {
    GrapheneServer server = pair.start(pair.echoServer().udp());
    try (LossyRelay relay = new LossyRelay(server.port(), 0.1);
        GrapheneClient client = pair.client(relay.port()).udp().eventListener(listener).build()) {
      for (int i = 0; i < 3; i++) {
        assertEchoes(client, 2049, 60_000);
        relay.changePort();
      }

      assertThat(events).containsOnlyOnce("handshake").doesNotContain("reconnection");
      assertThat(relay.lost).hasPositiveValue();
      assertThat(relay.largest).hasValue(1200);
    }
  }

  @Test
  void theLargestSuiteShakesHandsThroughLoss() {
    Identity orders = Identity.generate("prod/orders", Suite.DIVERSE_4);
    Identity checkout = Identity.generate("prod/checkout", Suite.DIVERSE_4);
    TrustAnchor pins = TrustAnchor.pinning(orders, checkout);
    GrapheneServer server =
        pair.start(
            GrapheneServer.builder(orders)
                .host("127.0.0.1")
                .port(0)
                .udp()
                .pinnedKeys(pins)
                .allow("*")
                .suite(Suite.DIVERSE_4)
                .handle("echo", request -> Response.of(request.body())));
    try (LossyRelay relay = new LossyRelay(server.port(), 0.1);
        GrapheneClient client =
            GrapheneClient.builder(checkout)
                .pinnedKeys(pins)
                .udp()
                .suite(Suite.DIVERSE_4)
                .timeout(Duration.ofSeconds(90))
                .target("prod/orders@127.0.0.1:" + relay.port())
                .build()) {
      assertEchoes(client, 2049, 60_000);

      assertThat(relay.lost).hasPositiveValue();
      assertThat(relay.largest).hasValue(1200);
    }
  }

  @Test
  void aFanOutReachesEachInstanceOverUdp() {
    try (LossyRelay first = new LossyRelay(pair.start(pair.echoServer().udp()).port(), 0.1);
        LossyRelay second = new LossyRelay(pair.start(pair.echoServer().udp()).port(), 0.1)) {
      String target = "prod/orders@127.0.0.1:" + first.port() + ",127.0.0.1:" + second.port();
      try (FanOut fanOut = FanOut.builder(pair.client(first.port()).target(target).udp()).build()) {
        var outcomes = fanOut.send(List.of(Request.of("echo", "a"), Request.of("echo", "b")));

        assertThat(outcomes)
            .extracting(outcome -> outcome.response().text())
            .containsExactly("a", "b");
        assertThat(List.of(first, second)).allMatch(relay -> relay.largest.get() > 0);
      }
    }
  }

  @Test
  void aStreamRunsOverUdp() throws IOException {
    GrapheneServer server =
        pair.start(
            pair.server()
                .udp()
                .handleStream(
                    "count",
                    stream ->
                        stream
                            .output()
                            .write(
                                String.valueOf(stream.input().readAllBytes().length)
                                    .getBytes(UTF_8))));
    try (GrapheneStream stream = pair.build(pair.client(server.port()).udp()).openStream("count")) {
      stream.output().write(new byte[5_000_000]);
      stream.output().close();

      assertThat(stream.input()).hasContent("5000000");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void datagramsGoBothWaysUntilEitherSideCloses(boolean udp) {
    CompletableFuture<DatagramFlow> served = new CompletableFuture<>();
    GrapheneServer server =
        pair.start(
            pair.server()
                .udp()
                .handleDatagrams(
                    "echo",
                    (flow, datagram) -> {
                      served.complete(flow);
                      flow.send(datagram);
                    }));
    GrapheneClient.Builder builder = pair.client(server.port());
    Set<Integer> sizes = ConcurrentHashMap.newKeySet();
    DatagramFlow flow =
        pair.build(udp ? builder.udp() : builder)
            .openDatagrams(
                Request.of("echo", "first").header("room", "7"),
                datagram -> sizes.add(datagram.length));

    flow.send(new byte[0]);
    flow.send(new byte[DatagramFlow.MAX_SIZE]);

    await().atMost(30, SECONDS).until(() -> sizes.equals(Set.of(5, 0, DatagramFlow.MAX_SIZE)));
    assertThatThrownBy(() -> flow.send(new byte[DatagramFlow.MAX_SIZE + 1]))
        .hasMessageContaining("60000");
    assertThat(flow.peer().name()).isEqualTo("prod/orders");
    assertThat(served.join().peer().name()).isEqualTo("prod/checkout");
    assertThat(served.join().headers()).containsEntry("room", "7");
    served.join().close();
    assertThat(flow.ended()).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void aHandlerThatThrowsFailsItsFlowAlone() {
    GrapheneServer server =
        pair.start(
            pair.echoServer()
                .udp()
                .handleDatagrams(
                    "bad",
                    (flow, datagram) -> {
                      throw new IOException("expected by this test");
                    }));
    GrapheneClient client = pair.build(pair.client(server.port()).udp());

    DatagramFlow flow = client.openDatagrams(Request.of("bad", "x"), datagram -> {});

    assertThat(reasonOf(flow.ended().toCompletableFuture()::join)).isEqualTo(Reason.HANDLER_FAILED);
    assertEchoes(client, 100);
  }

  @Tag("every-transport")
  @ParameterizedTest
  @CsvSource({"::1, [::1]", "::, [::1]", "0.0.0.0, [::1]", "::, 127.0.0.1"})
  void tcpAndUdpRunOverIpv6(String listen, String dial) throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(NetUtil.LOCALHOST6) != null);
    int port = pair.start(pair.echoServer().host(listen).udp().ioThreads(2)).port();
    GrapheneClient.Builder client = pair.client(port).target("prod/orders@" + dial + ":" + port);

    assertEchoes(pair.build(client), 100);
    assertEchoes(pair.build(client.udp()), 100, 60_000);
  }

  @Test
  void anInstanceOnEveryAddressAnswersFromTheOneThatWasCalled() {
    assumeTrue(Transport.name().equals("epoll"), "no interface lists 127.0.0.2");
    int port = pair.start(pair.echoServer().host("0.0.0.0").udp().ioThreads(2)).port();

    for (String host : List.of("127.0.0.2", "127.0.0.1")) {
      GrapheneClient.Builder client = pair.client(port).target("prod/orders@" + host + ":" + port);
      assertEchoes(
          pair.build(client.udp().connectionPolicy(ConnectionPolicy.RECONNECT)), 100, 60_000, 100);
    }
  }

  @Tag("every-transport")
  @Test
  void anInstanceWithoutUdpIsNamedAsTheCause() {
    GrapheneClient client = pair.build(pair.client(pair.start(pair.echoServer()).port()).udp());

    GrapheneException failure = failureOf(() -> client.send(Request.of("echo", "")));

    assertThat(failure.reason()).isEqualTo(Reason.UNREACHABLE);
    assertThat(failure).hasMessageContaining("listens on UDP");
    assertThat(failure.mayHaveRun()).isFalse();
  }

  @Tag("every-transport")
  @Test
  void aRestartOnTheSamePortFailsNoCall() {
    GrapheneServer first = pair.start(pair.echoServer().udp());
    int port = first.port();
    GrapheneClient client = pair.build(pair.client(port).udp());
    assertEchoes(client, 100);

    first.close();
    pair.start(pair.echoServer().udp().port(port));

    assertEchoes(client, 100);
  }
}
