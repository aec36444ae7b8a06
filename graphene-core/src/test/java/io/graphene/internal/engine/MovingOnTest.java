package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Refusal;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MovingOnTest {
  private final World world = new World();

  @Test
  void aDrainFinishesItsCallsAndIsNotHeldUpByIdleConnections() {
    world.client().call("idle");
    world.handler =
        call -> world.time.after(SECONDS.toNanos(1), () -> call.respond(Response.of("done")));
    var slow = world.client().start(request("slow"));
    world.settle();

    world.instance().drain();
    world.time.until(() -> world.instance().isQuiet(world.time.now()));

    assertThat(world.time.await(slow).text()).isEqualTo("done");
    assertThat(world.time.elapsed()).isLessThan(Duration.ofSeconds(2));
    assertThat(world.instance().health()).isEqualTo(Health.DRAINING);
  }

  @Test
  void aDrainWaitsForALeaseAndServesItsHolder() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("leased");
    world.instance().drain();
    world.time.pass(Duration.ofSeconds(5));
    assertThat(world.instance().isQuiet(world.time.now())).isFalse();

    assertThat(client.call("promised")).isEqualTo("promised");

    world.settle();
    assertThat(world.instance().isQuiet(world.time.now())).isTrue();
  }

  @Test
  void aDrainingFrontEndMovesAnIdleClientWithItsSession() {
    World.Client client = world.client();
    client.call("first");

    world.lastWire().instance.inject(new Message.ClearErr(Reason.DRAINING).encode());
    world.settle();
    client.call("second");

    assertThat(world.wires).hasSize(2);
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Test
  void aDrainingFrontEndLetsABusyClientFinishItsCallsThere() {
    world.handler =
        call -> world.time.after(SECONDS.toNanos(1), () -> call.respond(Response.of(call.body())));
    World.Client client = world.client();
    var busy = client.start(request("busy"));
    world.settle();

    world.lastWire().instance.inject(new Message.ClearErr(Reason.DRAINING).encode());
    world.settle();
    client.call("next");

    assertThat(busy.join().text()).isEqualTo("busy");
    assertThat(world.wires).extracting(wire -> wire.client.isClosed()).containsExactly(true, false);
  }

  @Test
  void aClientLeavesAnInstanceWhoseTargetIsDownButNotInAHotLoop() {
    world.handler = call -> call.fail(new Refusal(Reason.UNREACHABLE, "down"), false);
    World.Client client = world.client();

    for (int i = 0; i < 20; i++) {
      assertThat(reasonOf(() -> client.call("x"))).isEqualTo(Reason.UNREACHABLE);
    }

    assertThat(world.handshakes).isEqualTo(2);
  }

  @Test
  void aDisplacedClientMovesAgainLaterSoThatLoadEvensOut() {
    World.Client client = world.client();
    client.call("first");
    world.crash();
    world.settle();

    for (int second = 0; second < 40; second++) {
      client.call("steady");
      world.time.pass(Duration.ofSeconds(1));
    }

    assertThat(world.handshakes).isBetween(4, 5);
    assertThat(world.instance().sessions().size()).isEqualTo(1);
  }

  @Test
  void aCallOnASilentlyForgottenFlowSurvives() {
    World.Client client = world.client();
    client.call("first");
    world.lastWire().forget();

    assertThat(client.call("second")).isEqualTo("second");
    assertThat(world.bodiesRun()).containsExactly("first", "second");
  }

  @Test
  void anIdleConnectionIsKeptAliveAndLaterClosed() {
    World.Client client = world.client();
    client.call("first");

    world.time.pass(Duration.ofSeconds(100));
    assertThat(world.endings).isEmpty();
    world.time.pass(Duration.ofSeconds(30));
    assertThat(world.endings).containsExactly(Reason.CLOSED);

    client.call("second");
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Test
  void bothSidesGiveUpOnAPeerThatVanishes() {
    world.handler = call -> {};
    var call = world.client().start(request("busy").timeout(Duration.ofMinutes(4)));
    world.settle();
    world.lastWire().forget();
    world.reachable = false;

    assertThat(reasonOf(() -> world.time.await(call))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(world.time.elapsed()).isLessThan(Duration.ofSeconds(20));
    world.time.pass(Duration.ofSeconds(35));
    assertThat(world.endings).containsExactly(Reason.CONNECTION_LOST);
  }

  @Test
  void aClientRidesOutAShortRestartButFailsFastWhereNothingEverAnswered() {
    World.Client regular = world.client();
    regular.call("before");
    world.crash();
    world.reachable = false;
    world.time.after(SECONDS.toNanos(3), () -> world.reachable = true);

    assertThat(reasonOf(() -> world.client().call("new"))).isEqualTo(Reason.UNREACHABLE);
    assertThat(regular.call("after")).isEqualTo("after");
  }

  @Test
  void clientsThatAreCutTogetherComeBackSpreadOut() {
    world.handler = call -> {};
    var calls =
        Stream.generate(world::client)
            .limit(50)
            .map(client -> client.start(request("").idempotent()))
            .toList();
    world.settle();
    Set<Long> moments = new HashSet<>();
    world.handler = call -> moments.add(world.time.elapsed().toMillis());

    world.wires.forEach(Wire::cut);
    world.settle();

    assertThat(world.ran).hasSize(2 * calls.size());
    assertThat(moments).hasSizeGreaterThan(10);
  }

  @Test
  void everyRestartGetsTheSamePatienceEvenAfterADrain() {
    World.Client client = world.client();

    for (int restart = 0; restart < 4; restart++) {
      assertThat(client.call("call " + restart)).isEqualTo("call " + restart);
      world.instance().drain();
      world.time.pass(Duration.ofSeconds(1));
      world.crash();
      world.reachable = false;
      world.time.after(SECONDS.toNanos(3), () -> world.reachable = true);
    }
  }

  @Test
  void aCallDoesNotFailWithAnAttemptThatBeganBeforeItWasMade() {
    World.Client client = world.client();
    world.instanceKeys.makeStale(true);
    var early = client.start(request("early"));
    world.time.until(() -> !world.endings.isEmpty());

    world.instanceKeys.makeStale(false);

    assertThat(client.call("late")).isEqualTo("late");
    assertThat(reasonOf(early::join)).isEqualTo(Reason.STALE_TRUST);
  }

  @Test
  void aLongCallOutlastsEveryIdleTimer() {
    world.handler =
        call -> world.time.after(SECONDS.toNanos(200), () -> call.respond(Response.of("done")));

    assertThat(world.client().call(request("long").timeout(Duration.ofMinutes(4))).text())
        .isEqualTo("done");
  }
}
