package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.SessionTable;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestingSessionsTest {
  @ParameterizedTest
  @CsvSource({"default,KEEP_OPEN", "default,RECONNECT", "paper,RECONNECT", "diverse-4,RECONNECT"})
  void aSessionThatHasRestedSignsAndVerifiesAsBefore(String name, ConnectionPolicy policy) {
    SuiteSpec suite = SuiteSpec.parse(name);
    World world = new World(1, suite.rootKeys().toArray(Suite.Signing[]::new));
    world.admission = new Admission(caller -> true, Set.of(suite), false, false);
    World.Client client = world.client(new Proposal(World.SERVICE, suite, true), policy);
    client.call("first");

    for (int round = 0; round < 2; round++) {
      world.time.pass(SessionTable.LEASE.plusSeconds(1));
      world.instance().sessions().restIdle(world.time.now());
      Response response = client.call(request("later"));

      Receipt receipt = Receipt.parse(response.receipt().orElseThrow().toJson());
      receipt.verify(world.clientKeys.anchor());
      assertThat(receipt.matchesResponse(response.body())).isTrue();
    }
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Test
  void aRestingConnectionEndsWithItsSessionOnRevocation() {
    World world = restingWorld();
    world.instanceKeys.revoke(world.clientKeys.keyId());
    world.time.pass(Duration.ofMillis(600));
    assertThat(world.endings).containsExactly(Reason.REVOKED);
    assertThat(world.instance().sessions().size()).isZero();
  }

  @Test
  void aRestingConnectionIsToldOfADrain() {
    World world = restingWorld();
    world.instance().drain();
    world.time.pass(Duration.ofSeconds(1));
    assertThat(world.instance().isQuiet(world.time.now())).isTrue();
  }

  @Test
  void aRestingConnectionNoticesSilence() {
    World world = restingWorld();
    world.reachable = false;
    world.lastWire().forget();
    world.time.pass(Duration.ofSeconds(40));
    assertThat(world.endings).isEmpty();
    world.time.pass(Duration.ofSeconds(5));
    assertThat(world.endings).containsExactly(Reason.CONNECTION_LOST);
  }

  @Test
  void aRestingSessionThatIsForgottenErasesItsSigningKeys() {
    World world = new World();
    Initiator initiator =
        world.time.await(
            Initiator.start(
                world.party(world.clientKeys, () -> Duration.ZERO), World.SIGNED, null));
    var accepted =
        (Responder.Accepted) world.time.await(world.responder().answer(initiator.pub(), null));
    InstanceSession session = InstanceSession.Unconfirmed.of(accepted.agreement(), 0).session();
    InstanceSession.Holder holder = () -> {};
    SessionTable table = new SessionTable(1);
    table.add(session, holder, 0);
    table.release(session, holder, false);

    table.restIdle(1);
    table.clear();

    assertThatThrownBy(() -> session.notary().sign(0, 0, List.of())).hasMessageContaining("erased");
  }

  /** Returns a world whose one connection is resting, between two of its client's PINGs. */
  private static World restingWorld() {
    World world = new World();
    world.client().call("first");
    world.time.pass(SessionTable.LEASE.plusSeconds(3));
    assertThat(world.instance(0).connections())
        .singleElement()
        .satisfies(
            connection -> assertThat(connection.state()).isInstanceOf(InstanceResting.class));
    return world;
  }
}
