package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.session.SessionTable;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.MessageType;
import io.graphene.sim.Insider;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SessionLifeTest {
  private final World world = new World();

  @Test
  void aBusyConnectionRenewsItselfAndFailsNoCall() {
    world.lifetime = Duration.ofSeconds(10);
    world.handler =
        call -> world.time.after(700_000_000, () -> call.respond(Response.of(call.body())));
    World.Client client = world.client();
    List<CompletableFuture<Response>> calls = new ArrayList<>();

    for (int i = 0; i < 400; i++) {
      calls.add(client.start(request(i % 50 == 0 ? "large".repeat(100_000) : "call " + i)));
      world.time.pass(Duration.ofMillis(100));
    }

    for (CompletableFuture<Response> call : calls) {
      Receipt.parse(world.time.await(call).receipt().orElseThrow().toJson())
          .verify(world.clientKeys.anchor());
    }
    assertThat(world.wires).hasSize(1);
    assertThat(world.handshakes).isGreaterThanOrEqualTo(5);
    assertThat(world.instance().sessions().size()).isEqualTo(1);
  }

  @Test
  void aRenewedSessionCanBeReconnectedTo() {
    world.lifetime = Duration.ofSeconds(20);
    World.Client client = world.client();
    client.call("first");
    world.time.until(() -> world.handshakes == 2);
    world.settle();
    world.lastWire().cut();

    client.call("second");

    assertThat(world.lastWire().client.sentTypes()).startsWith(MessageType.RECON);
    assertThat(world.handshakes).isEqualTo(2);
  }

  @Test
  void aRotatedRootKeyIsTakenUpOnTheOpenConnection() {
    World.Client client = world.client();
    client.call("before");

    world.clientKeys.rotate(FakeDirectory.credentials("prod/checkout"));
    world.instanceKeys.learn(world.clientKeys);
    world.time.pass(Duration.ofSeconds(1));
    client.call("after");

    assertThat(world.ran.get(1).peer().keyId()).isEqualTo(world.clientKeys.keyId().toString());
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void aRenewalUnderAnotherNameClosesTheConnection() {
    world.admission = new Admission(name -> true, Set.of(SuiteSpec.DEFAULT), true, false);
    world.client().call("before");

    world.clientKeys.rotate(FakeDirectory.credentials("prod/admin"));
    world.instanceKeys.learn(world.clientKeys);
    world.time.pass(Duration.ofSeconds(1));

    assertThat(world.endings).containsExactly(Reason.MALFORMED);
    assertThat(world.instance().sessions().size()).isZero();
  }

  @Test
  void aClockThatStepsAndIsCorrectedEndsNoConnection() {
    world.lifetime = Duration.ofSeconds(100);
    World.Client client = world.client();
    client.call("before");

    world.clientClockError = Duration.ofHours(-1);
    world.time.pass(Duration.ofSeconds(92));
    assertThat(client.call("during")).isEqualTo("during");
    world.clientClockError = Duration.ZERO;
    world.time.pass(Duration.ofSeconds(20));

    assertThat(client.call("after")).isEqualTo("after");
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void aSessionThatIsNotRenewedEndsOnTime() {
    world.lifetime = Duration.ofSeconds(10);
    Insider client = Insider.client(world, World.UNSIGNED);
    client.send(new Frame.Ping());

    world.time.pass(Duration.ofSeconds(11));

    assertThat(world.endings).containsExactly(Reason.SESSION_EXPIRED);
    assertThat(world.instance().sessions().size()).isZero();
  }

  @Test
  void anExpiredSessionIsErasedAndReplaced() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("first");
    world.time.pass(Duration.ofMinutes(61));
    world.instance().sessions().expire(world.time.now());
    assertThat(world.instance().sessions().size()).isZero();

    client.call("second");

    assertThat(world.lastWire().client.sentTypes()).startsWith(MessageType.PUB);
  }

  @Test
  void aFullInstanceHonoursLeasesAndThenEvicts() {
    world.maxSessions = 1;
    world.client(ConnectionPolicy.RECONNECT).call("leased");

    world.client().call("newcomer");

    assertThat(world.time.elapsed())
        .isBetween(SessionTable.LEASE, SessionTable.LEASE.plusSeconds(2));
    assertThat(world.endings).contains(Reason.OVERLOADED);
    assertThat(world.instance().sessions().size()).isEqualTo(1);
  }

  @Test
  void revocationEndsConnectionsReconnectionsAndHandshakes() {
    World.Client open = world.client();
    World.Client leased = world.client(ConnectionPolicy.RECONNECT);
    open.call("open");
    leased.call("leased");
    world.settle();

    world.instanceKeys.revoke(world.clientKeys.keyId());

    GrapheneException reconnection = failureOf(() -> leased.call("late"));
    assertThat(reconnection.reason()).isEqualTo(Reason.REVOKED);
    assertThat(reconnection.mayHaveRun()).isFalse();
    world.time.pass(Duration.ofMillis(500));
    assertThat(world.instance().sessions().size()).isZero();
    assertThat(reasonOf(() -> open.call("late"))).isEqualTo(Reason.REVOKED);
    assertThat(world.bodiesRun()).containsExactly("open", "leased");
  }

  @ParameterizedTest
  @EnumSource
  void aClientSendsNothingMoreToARevokedInstance(ConnectionPolicy policy) {
    World.Client client = world.client(policy);
    client.call("before");

    world.clientKeys.revoke(world.instanceKeys.keyId());
    client.engine.tick();

    assertThat(reasonOf(() -> client.call("secret"))).isEqualTo(Reason.REVOKED);
    assertThat(world.bodiesRun()).containsExactly("before");
  }

  @Test
  void aClientDoesNotReconnectToARevokedInstanceEvenToAskAboutACall() {
    world.handler = call -> {};
    var doubted = world.client().start(request("sent"));
    world.settle();

    world.clientKeys.revoke(world.instanceKeys.keyId());
    world.lastWire().cut();
    world.settle();

    assertThat(reasonOf(doubted::join)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void takingANameOffTheAllowListEndsItsSessions() {
    AtomicBoolean allowed = new AtomicBoolean(true);
    world.admission = new Admission(name -> allowed.get(), Set.of(SuiteSpec.DEFAULT), true, false);
    World.Client leased = world.client(ConnectionPolicy.RECONNECT);
    leased.call("before");
    world.client().call("before");

    allowed.set(false);

    assertThat(reasonOf(() -> leased.call("after"))).isEqualTo(Reason.NOT_ALLOWED);
    world.time.pass(Duration.ofMillis(500));
    assertThat(world.instance().sessions().size()).isZero();
  }

  @Test
  void aStaleInstanceRefusesAndRecovers() {
    World.Client client = world.client();
    world.instanceKeys.makeStale(true);
    assertThat(reasonOf(() -> client.call("stale"))).isEqualTo(Reason.STALE_TRUST);
    assertThat(world.instance().health()).isEqualTo(Health.NOT_READY);

    world.instanceKeys.makeStale(false);

    assertThat(client.call("fresh")).isEqualTo("fresh");
  }

  @Test
  void closingAClientFailsItsCallsAndEndsItsSession() {
    world.handler = call -> {};
    World.Client client = world.client();
    var call = client.start(request("pending"));
    world.settle();

    client.engine.close();
    world.settle();

    assertThat(reasonOf(call::join)).isEqualTo(Reason.CLOSED);
    assertThat(world.instance().sessions().size()).isZero();
  }
}
