package io.graphene.internal.datagram;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.wire.Frame;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the engine promises over every transport, on good networks and bad. */
class ContractTest {
  enum Link {
    TCP(0),
    UDP(0),
    UDP_LOSING_2(0.02),
    UDP_LOSING_10(0.1),
    UDP_LOSING_30(0.3);

    final double loss;

    Link(double loss) {
      this.loss = loss;
    }

    World world(long seed) {
      World world = new World(seed);
      world.udp = this != TCP;
      if (loss > 0) {
        world.net.loss = loss;
        world.net.duplication = 0.1;
        world.net.delay = Duration.ofMillis(1 + seed % 5);
        world.net.jitter = Duration.ofMillis(seed % 7);
      }
      return world;
    }
  }

  private static final Duration LONG = Duration.ofMinutes(4);

  static byte[] random(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @ParameterizedTest
  @EnumSource
  void callsOfAnySizeRunOnceAndComeBackToTheirOwnCallers(Link link) {
    for (int seed = 0; seed < Integer.getInteger("graphene.seeds", 18); seed++) {
      World world = link.world(seed);
      ConnectionPolicy policy = List.of(ConnectionPolicy.values()).get(seed % 3);
      World.Client client = world.client(seed % 2 == 0 ? World.SIGNED : World.UNSIGNED, policy);
      Random random = new Random(seed);
      Map<Request, CompletableFuture<Response>> calls = new LinkedHashMap<>();
      for (int i = 0; i < 24; i++) {
        int size = List.of(0, 100, 100, 1100, 2049, 60_000, 70_000).get(random.nextInt(7));
        Request request = Request.of("m" + i, random(random, size)).timeout(LONG);
        calls.put(request, client.start(request));
        world.time.pass(Duration.ofMillis(random.nextInt(1 << random.nextInt(9))));
      }

      calls.forEach(
          (request, call) -> assertThat(world.time.await(call).body()).isEqualTo(request.body()));
      assertThat(world.ran).extracting(InstanceCall::method).hasSize(24).doesNotHaveDuplicates();
      client.engine.close();
      world.time.pass(Duration.ofSeconds(60));
      assertThat(world.instance().bufferedBytes()).isZero();
      assertThat(world.net.instance().bufferedBytes()).isZero();
      assertThat(world.net.instance().size()).isZero();
      assertThat(world.net.clients).allMatch(host -> host.endpoint.size() == 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "UDP", "UDP_LOSING_2"})
  void aBodyAtTheLimitArrivesWithItsReceipt(Link link) {
    World world = link.world(0);
    byte[] body = random(new Random(1), Limits.DEFAULT_MAX_BODY);

    Response response = world.client().call(Request.of("echo", body).timeout(LONG));

    assertThat(Arrays.equals(response.body(), body)).isTrue();
    assertThat(response.receipt().orElseThrow().matchesResponse(body)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aStreamCarriesItsBytesInOrderBothWays(Link link) {
    World world = link.world(3);
    List<Tape> ends = world.client().openStream();
    byte[] up = random(new Random(1), 300_000);
    byte[] down = random(new Random(2), 200_000);

    ends.get(0).play(up);
    ends.get(1).play(down);
    world.time.until(() -> ends.get(0).closed && ends.get(1).closed);

    assertThat(ends).allMatch(end -> end.failure == null);
    assertThat(ends.get(1).received.toByteArray()).isEqualTo(up);
    assertThat(ends.get(0).received.toByteArray()).isEqualTo(down);
  }

  @ParameterizedTest
  @EnumSource
  void datagramsArriveWholeAndAtMostOnceAndAreNeverResent(Link link) {
    World world = link.world(2);
    List<Tape> ends = world.client().openStream();
    List<ByteBuffer> sent = new ArrayList<>();
    Random random = new Random(4);
    for (int i = 0; i < 200; i++) {
      byte[] bytes = random(random, i == 0 ? Frame.Datagram.MAX : i % 10 == 0 ? 2049 : 100);
      sent.add(ByteBuffer.wrap(bytes));
      assertThat(ends.get(0).stream.sendDatagram(bytes)).isTrue();
      world.time.pass(Duration.ofMillis(50));
    }
    world.time.pass(Duration.ofSeconds(5));

    List<ByteBuffer> came = ends.get(1).datagrams.stream().map(ByteBuffer::wrap).toList();
    assertThat(came).doesNotHaveDuplicates().isSubsetOf(sent);
    assertThat(came.size()).isBetween(link.loss == 0 ? 200 : 100, link.loss == 0 ? 200 : 199);
  }

  @ParameterizedTest
  @EnumSource
  void aBusyConnectionRenewsItselfAndFailsNoCall(Link link) {
    World world = link.world(1);
    world.lifetime = Duration.ofSeconds(30);
    World.Client client = world.client();
    List<CompletableFuture<Response>> calls = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      calls.add(client.start(request(i % 50 == 0 ? "large".repeat(20_000) : "call " + i)));
      world.time.pass(Duration.ofMillis(300));
    }

    calls.forEach(call -> world.time.await(call).receipt().get().verify(world.clientKeys.anchor()));
    assertThat(world.ran).hasSize(300);
    assertThat(world.endings).isEmpty();
    assertThat(world.handshakes).isGreaterThanOrEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void cancellingCallsHalfWayLeaksNothing(Link link) {
    World world = link.world(5);
    World.Client client = world.client();
    Random random = new Random(5);
    for (int i = 0; i < 20; i++) {
      var call = client.start(Request.of("echo", new byte[100_000]));
      world.time.pass(Duration.ofMillis(random.nextInt(60)));
      call.cancel(false);
    }

    assertThat(client.call("after")).isEqualTo("after");
    world.time.pass(Duration.ofSeconds(30));
    assertThat(world.instance().bufferedBytes()).isZero();
    assertThat(world.endings).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void revocationEndsStreamsAndReconnection(Link link) {
    World world = link.world(4);
    Tape stream = world.client().openStream().get(0);
    World.Client leased = world.client(ConnectionPolicy.RECONNECT);
    leased.call("before");

    world.instanceKeys.revoke(world.clientKeys.keyId());

    world.time.until(() -> stream.closed);
    assertThat(stream.failure.reason()).isEqualTo(Reason.REVOKED);
    assertThat(reasonOf(() -> leased.call("after"))).isEqualTo(Reason.REVOKED);
    assertThat(world.bodiesRun()).doesNotContain("after");
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedHandshakeGivesItsReason(Link link) {
    World world = link.world(6);
    world.admission = new Admission(name -> false, Set.of(SuiteSpec.DEFAULT), true, false);

    assertThat(reasonOf(() -> world.client().call("x"))).isEqualTo(Reason.NOT_ALLOWED);
  }

  @ParameterizedTest
  @EnumSource
  void aCallThatRanBeforeACrashIsNotRunAgain(Link link) {
    World world = link.world(7);
    World.Client client = world.client();
    Consumer<InstanceCall> echo = world.handler;
    world.handler = call -> {};
    var call = client.start(request("once"));
    world.time.until(() -> !world.ran.isEmpty());

    world.crash();
    world.handler = echo;

    assertThat(reasonOf(() -> world.time.await(call))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(client.call("next")).isEqualTo("next");
    assertThat(world.bodiesRun()).containsExactly("once", "next");
  }

  @ParameterizedTest
  @EnumSource
  void aDrainFinishesItsCalls(Link link) {
    World world = link.world(8);
    world.handler =
        call -> world.time.after(SECONDS.toNanos(1), () -> call.respond(Response.of("done")));
    var slow = world.client().start(request("slow"));
    world.time.until(() -> !world.ran.isEmpty());

    world.instance().drain();
    world.time.until(() -> world.instance().isQuiet(world.time.now()));

    assertThat(slow.join().text()).isEqualTo("done");
  }
}
