package io.graphene.internal.engine;

import static io.graphene.internal.wire.MessageType.ACK;
import static io.graphene.internal.wire.MessageType.PUB;
import static io.graphene.internal.wire.MessageType.RECON;
import static io.graphene.internal.wire.MessageType.REQ;
import static io.graphene.internal.wire.MessageType.RES;
import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CallsTest {
  private final World world = new World();

  static Stream<SuiteSpec> suites() {
    return Stream.of(
            "default",
            "paper",
            "ecdhe-p256+ecdsa-p384+aes-128-gcm",
            "ecdhe-p384+rsa-2048+aes-192-gcm",
            "modp-15+ed25519+aes-256-gcm",
            "diverse-2",
            "diverse-4")
        .map(SuiteSpec::parse);
  }

  @ParameterizedTest
  @MethodSource("suites")
  void everySuiteHandshakesReconnectsAndGivesReceipts(SuiteSpec suite) {
    World world = new World(1, suite.rootKeys().toArray(Signing[]::new));
    world.admission = new Admission(name -> true, Set.of(suite), false, false);
    World.Client client =
        world.client(new Proposal(World.SERVICE, suite, true), ConnectionPolicy.RECONNECT);

    for (String body : List.of("small", "large".repeat(40_000))) {
      Response response = client.call(request(body));

      Receipt receipt = Receipt.parse(response.receipt().orElseThrow().toJson());
      assertThat(response.text()).isEqualTo(body);
      assertThat(receipt.verify(world.clientKeys.anchor()))
          .isEqualTo(Receipt.Revocation.NOT_REVOKED);
      assertThat(receipt.matchesResponse(response.body())).isTrue();
    }
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Property(tries = 25, seed = "11")
  void concurrentCallsOfAnySizeComeBackToTheirOwnCallers(
      @ForAll long seed, @ForAll boolean signed, @ForAll ConnectionPolicy policy) {
    World world = new World(seed);
    World.Client client = world.client(signed ? World.SIGNED : World.UNSIGNED, policy);
    Random random = new Random(seed);
    Map<Request, CompletableFuture<Response>> calls = new LinkedHashMap<>();

    for (int i = 0; i < 20; i++) {
      byte[] body =
          new byte[random.nextBoolean() ? random.nextInt(200) : 60_000 + random.nextInt(9000)];
      random.nextBytes(body);
      Request request = Request.of("echo", body);
      request = i % 3 == 0 ? request.header("Pad", "x".repeat(random.nextInt(16_000))) : request;
      calls.put(request, client.start(request));
      world.time.pass(Duration.ofNanos(random.nextInt(1_500_000)));
    }

    calls.forEach(
        (request, call) -> assertThat(world.time.await(call).body()).isEqualTo(request.body()));
    assertThat(world.ran).hasSize(20);
    assertThat(world.instance().bufferedBytes()).isZero();
  }

  @Test
  void aReconnectingCallTakesOneFlightEachWay() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("first");
    client.call("second");

    assertThat(world.wires.get(0).client.sentTypes()).containsExactly(PUB, REQ);
    assertThat(world.lastWire().client.sentTypes()).containsExactly(RECON, REQ);
    assertThat(world.lastWire().instance.sentTypes()).containsExactly(ACK, RES);
    assertThat(
            ((Message.Req) Message.decode(Slice.of(world.lastWire().client.sent.get(1)))).early())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"true, 450", "false, 250"})
  void aReconnectingCallAddsFewBytes(boolean signed, int most) {
    World.Client client =
        world.client(signed ? World.SIGNED : World.UNSIGNED, ConnectionPolicy.RECONNECT);
    client.call("first");
    client.call("x".repeat(100));

    Wire wire = world.lastWire();
    int bytes =
        Stream.concat(wire.client.sent.stream(), wire.instance.sent.stream())
            .mapToInt(m -> m.length)
            .sum();
    assertThat(bytes - 200).isLessThanOrEqualTo(most);
  }

  @Test
  void callsThatAreReadyTogetherShareRecordsAndSignaturesOfAtMost256() {
    World.Client client = world.client();

    var calls = IntStream.range(0, 300).mapToObj(i -> client.start(request("call " + i))).toList();
    calls.forEach(world.time::await);

    assertThat(world.lastWire().client.sentTypes()).containsExactly(PUB, REQ, REQ);
    for (int i = 0; i < 300; i++) {
      Receipt receipt = Receipt.parse(world.ran.get(i).receipt().orElseThrow().toJson());
      receipt.verify(world.instanceKeys.anchor());
      assertThat(receipt.matchesRequest(("call " + i).getBytes(UTF_8))).isTrue();
    }
  }

  @Test
  void aSmallCallOvertakesALargeOne() {
    World.Client client = world.client();

    var large = client.start(Request.of("echo", new byte[4 << 20]));
    client.call("small");

    assertThat(world.bodiesRun()).containsExactly("small");
    assertThat(world.time.await(large).body()).hasSize(4 << 20);
  }

  @Test
  void statusHeadersAndPeersArrive() {
    world.handler =
        call ->
            call.respond(Response.of(404, new byte[0]).header("Seen", call.headers().get("trace")));

    Response response = world.client().call(request("").header("TRACE", "é\n1"));

    assertThat(response.status()).isEqualTo(404);
    assertThat(response.headers()).isEqualTo(Map.of("seen", "é\n1"));
    assertThat(response.peer())
        .isEqualTo(new Peer("prod/orders", world.instanceKeys.keyId().toString()));
    assertThat(world.ran.get(0).peer().name()).isEqualTo("prod/checkout");
  }

  @Test
  void aCancelledCallIsWithdrawnAndItsBatchStillVerifies() {
    World.Client client = world.client();
    client.call("warm");
    var cancelled = client.start(request("cancelled"));
    var kept = client.start(request("kept"));
    world.time.until(() -> world.ran.size() == 3);

    cancelled.cancel(false);

    assertThat(world.time.await(kept).text()).isEqualTo("kept");
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void aHandlerHearsOfItsCallersDeadline() {
    world.handler = call -> {};

    GrapheneException failure =
        failureOf(() -> world.client().call(request("slow").timeout(Duration.ofSeconds(3))));
    world.settle();

    assertThat(failure.reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
    assertThat(failure.mayHaveRun()).isTrue();
    assertThat(world.time.elapsed()).isBetween(Duration.ofSeconds(3), Duration.ofMillis(3300));
    assertThat(world.ran.get(0).cancellation().toCompletableFuture()).isDone();
  }

  @Test
  void cancellingLargeCallsHalfWayLeaksNothing() {
    World.Client client = world.client();
    Random random = new Random(5);

    for (int i = 0; i < 30; i++) {
      var call = client.start(Request.of("echo", new byte[700_000]));
      world.time.pass(Duration.ofNanos(random.nextInt(8_000_000)));
      call.cancel(false);
    }

    assertThat(client.call("after")).isEqualTo("after");
    world.settle();
    assertThat(world.instance().bufferedBytes()).isZero();
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void callsPastTheLimitInFlightWaitTheirTurn() {
    world.handler = call -> {};
    World.Client client = world.client(World.UNSIGNED, ConnectionPolicy.KEEP_OPEN);

    var calls = IntStream.range(0, 1500).mapToObj(i -> client.start(request(""))).toList();
    world.settle();

    assertThat(world.ran).hasSize(Limits.CALLS_IN_FLIGHT);
    world.handler = call -> call.respond(Response.of(""));
    world.ran.forEach(world.handler);
    calls.forEach(world.time::await);
    assertThat(world.ran).hasSize(1500);
  }

  @Test
  void noHandlerStartsWhileResponsesPileUpUnread() {
    byte[] large = new byte[12 << 20];
    World.Client client = world.client(World.UNSIGNED, ConnectionPolicy.KEEP_OPEN);
    client.call("warm");
    world.handler = call -> call.respond(Response.of(large));
    world.lastWire().instance.stall(true);

    var calls = IntStream.range(0, 5).mapToObj(i -> client.start(request(""))).toList();
    world.settle();

    assertThat(world.ran).hasSize(1 + 3);
    world.lastWire().instance.stall(false);
    calls.forEach(call -> assertThat(world.time.await(call).body().length).isEqualTo(large.length));
  }

  @Test
  void aFullBudgetRefusesCallsWithoutRunningThem() {
    world.maxBuffered = 1 << 20;
    world.handler = call -> {};
    World.Client client = world.client();
    var _ = client.start(Request.of("echo", new byte[900_000]));

    GrapheneException failure = failureOf(() -> client.call(Request.of("echo", new byte[900_000])));

    assertThat(failure.reason()).isEqualTo(Reason.OVERLOADED);
    assertThat(failure).hasMessageContaining("1 MiB");
    assertThat(failure.mayHaveRun()).isFalse();
  }

  @Test
  void aClientHoldsABoundedCountOfCalls() {
    World.Client client = world.client();
    Request request = request("");
    var held = IntStream.range(0, Limits.CALLS_HELD).mapToObj(i -> client.start(request)).toList();

    assertThat(reasonOf(() -> client.start(request).getNow(null))).isEqualTo(Reason.OVERLOADED);
    assertThat(held).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void bodiesPastTheLimitAreRefusedWithTheLimitNamed() {
    byte[] tooLarge = new byte[(16 << 20) + 1];
    world.handler = call -> call.respond(Response.of(tooLarge));
    World.Client client = world.client();

    GrapheneException request =
        failureOf(() -> client.start(Request.of("echo", tooLarge)).getNow(null));
    GrapheneException response = failureOf(() -> client.call("small"));

    assertThat(List.of(request, response))
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("16 MiB"))
        .allMatch(failure -> failure.reason() == Reason.TOO_LARGE)
        .extracting(GrapheneException::mayHaveRun)
        .containsExactly(false, true);
  }
}
