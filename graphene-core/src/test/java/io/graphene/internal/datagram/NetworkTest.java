package io.graphene.internal.datagram;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.sim.Net;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Round trips, loss, congestion and changes of address, in virtual time. */
class NetworkTest {
  private final World world = new World();
  private final Net net = world.net;

  NetworkTest() {
    world.udp = true;
  }

  private World.Client warm(ConnectionPolicy policy) {
    World.Client client = world.client(policy);
    client.call("warm");
    world.settle();
    net.log.clear();
    return client;
  }

  private void dropNext(Predicate<Net.Datagram> which) {
    AtomicInteger seen = new AtomicInteger();
    net.drop = datagram -> which.test(datagram) && seen.getAndIncrement() == 0;
  }

  @Test
  void aReconnectingCallIsOneDatagramEachWay() {
    World.Client client = warm(ConnectionPolicy.RECONNECT);
    Duration start = world.time.elapsed();

    client.call("x".repeat(100));

    assertThat(world.time.elapsed().minus(start)).isEqualTo(net.delay.multipliedBy(2));
    world.time.pass(Duration.ofSeconds(20));
    assertThat(net.log).extracting(Net.Datagram::toInstance).containsExactly(true, false);
    assertThat(net.instance().size()).isZero();
  }

  @Test
  void aSessionKeepsOnlyItsLastConnectionForResending() {
    World.Client client = warm(ConnectionPolicy.RECONNECT);
    for (int i = 0; i < 50; i++) {
      client.call("again");
    }
    world.settle();

    assertThat(net.instance().size()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReconnectingCallRunsOnceWhicheverDatagramIsLost(boolean request) {
    World.Client client = warm(ConnectionPolicy.RECONNECT);
    dropNext(datagram -> datagram.toInstance() == request);

    assertThat(client.call("once")).isEqualTo("once");
    assertThat(world.bodiesRun()).containsExactly("warm", "once");
    assertThat(net.log)
        .extracting(datagram -> datagram.packet().id())
        .containsOnly(net.log.get(0).packet().id());
  }

  @Test
  void aLostEarlyRecordTravelsAgainUnderTheFullKeys() {
    World.Client client = warm(ConnectionPolicy.RECONNECT);
    dropNext(datagram -> net.log.size() == 2);

    client.call("x".repeat(4000));

    assertThat(RecordKeys.isEarly(net.log.get(1).packet().sealed().number())).isTrue();
    assertThat(net.log)
        .anyMatch(each ->
            each.toInstance()
                && each.bytes().length > 1000
                && !RecordKeys.isEarly(each.packet().sealed().number()));
    assertThat(world.ran).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 5000})
  void aLostDatagramOfOneCallDoesNotHoldUpAnother(int size) {
    World.Client client = warm(ConnectionPolicy.KEEP_OPEN);
    dropNext(Net.Datagram::toInstance);
    var unlucky = client.start(request("u".repeat(size)));
    world.time.pass(Duration.ofNanos(1000));
    Duration start = world.time.elapsed();

    client.call("lucky");

    assertThat(world.time.elapsed().minus(start)).isLessThan(net.delay.multipliedBy(3));
    assertThat(unlucky).isNotDone();
    assertThat(world.time.await(unlucky).body()).hasSize(size);
  }

  @Test
  void aConnectionDoesNotCloseOverACallThatWasOvertaken() {
    World.Client client = warm(ConnectionPolicy.RECONNECT);
    List<InstanceCall> held = new ArrayList<>();
    Consumer<InstanceCall> echo = world.handler;
    world.handler = held::add;
    var first = client.start(request("first"));
    world.settle();
    world.handler = echo;
    dropNext(Net.Datagram::toInstance);
    var overtaken = client.start(request("overtaken"));
    world.time.pass(Duration.ofNanos(1000));
    var last = client.start(request("last"));
    world.time.until(() -> world.bodiesRun().contains("last"));

    echo.accept(held.get(0));

    Stream.of(first, overtaken, last).forEach(world.time::await);
    assertThat(world.bodiesRun()).containsExactly("warm", "first", "last", "overtaken");
  }

  @Test
  void aConnectionFollowsItsClientToANewPortAndHost() {
    World.Client client = warm(ConnectionPolicy.KEEP_OPEN);
    net.loss = 0.1;
    var call = client.start(Request.of("echo", new byte[500_000]));

    for (InetSocketAddress next :
        List.of(Net.address(2, 1), Net.address(77, 2), Net.address(77, 3))) {
      world.time.pass(Duration.ofMillis(150));
      assertThat(call).isNotDone();
      net.clients.get(0).moveTo(next);
    }

    assertThat(world.time.await(call).body()).hasSize(500_000);
    assertThat(world.endings).isEmpty();
  }

  @Test
  void twoFlowsShareABottleneckFairlyAndKeepItFull() {
    net.rate = 1_000_000;
    net.delay = Duration.ofMillis(10);
    net.jitter = Duration.ofMillis(1);
    net.queue = Duration.ofMillis(25);
    Tape[] sinks = new Tape[2];
    for (int i = 0; i < 2; i++) {
      List<Tape> ends = world.client().openStream();
      sinks[i] = ends.get(1);
      ends.get(0).play(new byte[16 << 20]);
      // The second flow finds the link already taken.
      world.time.pass(Duration.ofSeconds(2));
    }
    Arrays.stream(sinks).forEach(sink -> sink.received.reset());
    net.log.clear();
    net.overflows = 0;

    world.time.pass(Duration.ofSeconds(15));

    double total = sinks[0].received.size() + sinks[1].received.size();
    assertThat(total / (15 * net.rate)).isBetween(0.85, 1.0);
    assertThat(sinks[0].received.size() / total).isBetween(0.4, 0.6);
    assertThat(net.overflows / (double) net.log.stream().filter(Net.Datagram::toInstance).count())
        .isBetween(0.0001, 0.03);
  }

  @Test
  void aWindowIsSpreadOverTheRoundTrip() {
    net.delay = Duration.ofMillis(50);
    World.Client client = warm(ConnectionPolicy.KEEP_OPEN);
    Map<Duration, Integer> bursts = new HashMap<>();
    net.drop =
        datagram ->
            bursts.merge(world.time.elapsed(), datagram.toInstance() ? 1 : 0, Integer::sum) < 0;
    world.handler = call -> call.respond(Response.of(""));

    client.call(Request.of("echo", new byte[2 << 20]));

    assertThat(Collections.max(bursts.values())).isLessThanOrEqualTo(20);
  }

  @Test
  void responsesPastTheWindowOfBodiesWaitForThoseThatAreStillOnTheirWay() {
    World.Client client = warm(ConnectionPolicy.KEEP_OPEN);
    byte[] large = new byte[12 << 20];
    world.handler = call -> call.respond(Response.of(large));
    net.loss = 0.02;
    net.drop =
        datagram -> {
          net.log.clear();
          return false;
        };

    var calls =
        IntStream.range(0, 3)
            .mapToObj(i -> client.start(request("").timeout(Duration.ofMinutes(4))))
            .toList();

    calls.forEach(call -> assertThat(world.time.await(call).body().length).isEqualTo(large.length));
  }

  @Test
  void aSilentAddressIsGivenUpWithItsCause() {
    net.loss = 1;

    GrapheneException failure = failureOf(() -> world.client().call("x"));

    assertThat(failure.reason()).isEqualTo(Reason.UNREACHABLE);
    assertThat(failure).hasMessageContaining("no answer within 3 s");
  }
}
