package io.graphene.cfe;

import static io.graphene.cfe.Fleet.address;
import static io.graphene.cfe.Fleet.awaitState;
import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Wire.ACK;
import static io.graphene.cfe.Wire.PUB;
import static io.graphene.cfe.Wire.recon;
import static io.graphene.cfe.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.cfe.FrontEnd.InstanceStatus;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which instance gets an opening, and what the client hears when none does. */
@Execution(ExecutionMode.CONCURRENT)
class PlacementTest {
  @AutoClose private final Fleet fleet = new Fleet();
  private final FakeInstance first = fleet.own(new FakeInstance(1));
  private final FakeInstance second = fleet.own(new FakeInstance(2));
  private final FrontEnd frontEnd = fleet.frontEnd(first.port(), second.port());
  private final Wire client = fleet.own(Wire.to(frontEnd.port()));

  PlacementTest() throws IOException {}

  @ParameterizedTest
  @EnumSource(names = {"DRAINING", "OVERLOADED"})
  void aPubGoesOnFromAnInstanceThatSaysNotNow(Reason reason) throws Exception {
    client.send(PUB);

    first.accept(PUB).send(new Message.ClearErr(reason));
    second.accept(PUB).send(ACK);

    client.expect(ACK);
    assertThat(frontEnd.counts().failovers()).isEqualTo(1);
  }

  @Test
  void aPubGoesOnFromAnInstanceThatHasJustDied() throws Exception {
    first.close();

    client.send(PUB);
    second.accept(PUB).send(ACK);

    client.expect(ACK);
  }

  @Test
  void aPubGoesOnFromAnInstanceThatIsSilent() throws Exception {
    client.send(PUB);

    Wire silent = first.accept(PUB);
    second.accept(PUB).send(ACK);

    client.expect(ACK);
    silent.expectEnd();
  }

  @Test
  void halfAnAnswerNeverReachesTheClient() throws Exception {
    client.send(PUB, request(10));

    first.accept(PUB).send(Arrays.copyOf(ACK.encode(), 100)).close();
    Wire taken = second.accept(PUB).send(ACK);

    client.expect(ACK);
    taken.expect(request(10));
  }

  @Test
  void anyOtherRefusalGoesToTheClient() throws Exception {
    Message refusal = new Message.ClearErr(Reason.WRONG_SERVER);
    client.send(PUB);

    first.accept(PUB).send(refusal).close();

    client.expect(refusal).expectEnd();
    assertThat(second.hasConnections()).isFalse();
  }

  @Test
  void theClientIsToldToWaitIfAnyInstanceSaidSo() throws Exception {
    client.send(PUB);

    first.accept(PUB).send(new Message.ClearErr(Reason.OVERLOADED));
    second.accept(PUB).close();

    client.expect(new Message.ClearErr(Reason.OVERLOADED)).expectEnd();
  }

  @Test
  void withNoInstanceLeftTheClientIsTold() throws Exception {
    first.close();
    second.close();
    soon().until(() -> !frontEnd.isReady());

    connect().send(PUB).expect(new Message.ClearErr(Reason.UNREACHABLE)).expectEnd();
    assertThat(frontEnd.counts().refused()).isEqualTo(1);
  }

  @Test
  void aPubFindsAnInstanceThatHasOnlyJustBecomeReady() throws Exception {
    first.health = Health.DRAINING;
    second.health = Health.NOT_READY;
    soon().until(() -> !frontEnd.isReady());
    connect().send(PUB).expect(new Message.ClearErr(Reason.DRAINING));

    second.health = Health.READY;
    connect().send(PUB);

    second.accept(PUB);
    assertThat(first.hasConnections()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aReconGoesToItsOwnerInAnyHealth(Health health) throws Exception {
    second.health = health;
    awaitState(frontEnd, second.port(), State.valueOf(health.name()));

    client.send(recon(2), request(100));

    second.accept(recon(2)).expect(request(100));
  }

  @Test
  void aRouteThatIsNewerThanTheLastProbeIsFound() throws Exception {
    second.route = 3;

    client.send(recon(3), request(60_000), request(60_001));

    second.accept(recon(3)).expect(request(60_000), request(60_001));
  }

  @Test
  void aRouteThatNobodyHasGetsExpAndNoReset() throws Exception {
    client.send(recon(3), request(60_000), request(60_001));

    client.expect(new Message.Exp(0, Health.READY)).expectEnd();
    assertThat(frontEnd.counts().expired()).isEqualTo(1);
  }

  @Test
  void aReconForADeadInstanceGetsExp() throws Exception {
    second.close();

    client.send(recon(2)).expect(new Message.Exp(0, Health.READY)).expectEnd();
  }

  @Test
  void aReconFindsAnInstanceThatWasDownAndHasOnlyJustComeBack() throws Exception {
    second.close();
    awaitState(frontEnd, second.port(), State.DOWN);

    FakeInstance back = fleet.own(new FakeInstance(2, second.port()));
    connect().send(recon(2), request(100));

    back.accept(recon(2)).expect(request(100));
  }

  @Test
  void anInstanceThatLeftTheListKeepsItsSessionsUntilItStops() throws Exception {
    frontEnd.replaceInstances(List.of(address(second.port())), null);
    soon().until(() -> !frontEnd.instances().get(0).listed());

    for (int i = 0; i < 2; i++) {
      connect().send(PUB);
      second.accept(PUB).send(ACK);
    }
    connect().send(recon(1));
    first.accept(recon(1));
    first.close();

    soon().until(() -> frontEnd.instances().size() == 1);
    assertThat(frontEnd.instances())
        .containsExactly(new InstanceStatus(address(second.port()), State.READY, true, 2));
  }

  @Test
  void frequentReconsLeaveAConnectionAheadWhichEndsIfItIsNotUsed() throws Exception {
    for (int i = 0; i < 20; i++) {
      try (Wire wire = connect().send(recon(1), request(i))) {
        first.accept(recon(1)).expect(request(i)).send(ACK).close();
        wire.expect(ACK).expectEnd();
      }
    }

    soon().until(() -> first.abandoned.get() > 0);
    assertThat(second.abandoned).hasValue(0);
  }

  @Test
  void aFrontEndIsNeverTakenForAnInstance() throws Exception {
    client.send(Message.Recon.probe()).expect(new Message.Exp(0, Health.READY)).expectEnd();

    FrontEnd outer = fleet.start(fleet.frontEndBuilder(frontEnd.port()));

    fleet.own(Wire.to(outer.port())).send(PUB).expect(new Message.ClearErr(Reason.UNREACHABLE));
  }

  private Wire connect() throws IOException {
    return fleet.own(Wire.to(frontEnd.port()));
  }
}
