package io.graphene.internal.session;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.wire.Message;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionTableTest {
  private final World world = new World();
  private final SessionTable table = new SessionTable(1);
  private final AtomicBoolean superseded = new AtomicBoolean();
  private final InstanceSession.Holder first = () -> superseded.set(true);
  private final InstanceSession.Holder second = () -> {};
  private ClientSession client;
  private InstanceSession session;

  @BeforeEach
  void shakeHands() {
    Initiator initiator =
        world.time.await(
            Initiator.start(
                world.party(world.clientKeys, () -> Duration.ZERO), World.UNSIGNED, null));
    var accepted =
        (Responder.Accepted) world.time.await(world.responder().answer(initiator.pub(), null));
    client = new ClientSession(world.time.await(initiator.finish(accepted.message())), 0);
    client.firstKeys().close();
    session = InstanceSession.Unconfirmed.of(accepted.agreement(), 0).session();
    assertThat(table.add(session, first, 0)).isTrue();
  }

  @Test
  void aReconStopsTheOlderConnectionFromRunningCallsBeforeThatHearsOfIt() {
    assertThat(session.run(first, 1)).isTrue();
    ClientSession.Reconnection reconnection = client.reconnect();

    SessionTable.Resumed resumed = table.resume(reconnection.recon(), second, 0);

    assertThat(reconnection.finish(resumed.ack()).lastRun()).isEqualTo(1);
    assertThat(session.run(first, 2)).isFalse();
    assertThat(session.run(second, 3)).isTrue();
    assertThat(superseded).isTrue();
  }

  @Test
  void anyOfTheNextFourStepsWorksOnceAndUsesUpThoseBeforeIt() {
    List<Message.Recon> recons =
        Stream.generate(() -> client.reconnect().recon()).limit(5).toList();

    assertThat(table.resume(recons.get(4), second, 0)).isNull();
    assertThat(table.resume(recons.get(3), second, 0)).isNotNull();
    assertThat(recons.subList(0, 4))
        .allSatisfy(used -> assertThat(table.resume(used, second, 0)).isNull());
    assertThat(table.resume(recons.get(4), second, 0)).isNotNull();
  }

  @Test
  void ofManyThreadsWithOneReconExactlyOneWins() {
    for (int round = 0; round < 200; round++) {
      Message.Recon recon = client.reconnect().recon();

      assertThat(
              IntStream.range(0, 8)
                  .parallel()
                  .filter(i -> table.resume(recon, second, 0) != null)
                  .count())
          .isEqualTo(1);
    }
  }

  @Test
  void aLeaseNeitherOutlastsItsSessionNorGrowsInADrain() {
    long nearEnd = Duration.ofHours(1).minusSeconds(3).toNanos();
    assertThat(table.lease(session, 0)).isEqualTo(10_000);
    assertThat(table.lease(session, nearEnd - SECONDS.toNanos(20))).isEqualTo(10_000);
    assertThat(table.lease(session, nearEnd)).isEqualTo(3000);

    table.drain();

    assertThat(table.lease(session, nearEnd + SECONDS.toNanos(1))).isEqualTo(2000);
  }

  @Test
  void aDrainGrantsNoNewLease() {
    table.drain();

    assertThat(table.lease(session, 0)).isZero();
  }
}
