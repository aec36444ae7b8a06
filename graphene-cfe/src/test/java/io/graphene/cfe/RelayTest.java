package io.graphene.cfe;

import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Wire.ACK;
import static io.graphene.cfe.Wire.PUB;
import static io.graphene.cfe.Wire.recon;
import static io.graphene.cfe.Wire.request;
import static io.graphene.cfe.Wire.response;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.Reason;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.cfe.internal.FrontEndRuntime;
import io.graphene.cfe.internal.pool.Roster;
import io.graphene.cfe.internal.tcp.Bounds;
import io.graphene.cfe.internal.tcp.TcpRelay;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How bytes, closes and resets pass through. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("every-transport")
class RelayTest {
  private static final Message NOTICE = new Message.ClearErr(Reason.DRAINING);
  private static final Message RECORD = response(65_000);

  @AutoClose private final Fleet fleet = new Fleet();
  private final FakeInstance instance = fleet.own(new FakeInstance(1));
  private final FrontEnd frontEnd = fleet.frontEnd(instance.port());
  private final Wire client = fleet.own(Wire.to(frontEnd.port()));

  RelayTest() throws IOException {}

  @Test
  void anOpeningMayArriveByteByByte() throws Exception {
    for (byte each : recon(1).encode()) {
      client.send(new byte[] {each});
    }

    instance.accept(recon(1)).send(ACK);

    client.expect(ACK);
    assertThat(frontEnd.counts().bytesFromClients()).isEqualTo(recon(1).encode().length);
    assertThat(frontEnd.counts().bytesFromInstances()).isEqualTo(ACK.encode().length);
  }

  @Test
  void aReplyArrivesWholeAfterTheClientHasHalfClosed() throws Exception {
    client.send(recon(1), request(100)).socket.shutdownOutput();

    Wire upstream = instance.accept(recon(1));
    upstream.expect(request(100)).expectEnd();
    // More than the kernel holds, so that writes to the half-closed socket have to wait.
    Message[] reply = Stream.generate(() -> RECORD).limit(300).toArray(Message[]::new);
    FutureTask<Void> writing =
        new FutureTask<>(() -> {
          upstream.send(reply).close();
          return null;
        });
    new Thread(writing).start();
    awaitStandstill(() -> frontEnd.counts().bytesFromInstances());

    client.expect(reply).expectEnd();
    writing.get();
    awaitNoConnections();
  }

  @Test
  void theClientIsHeardAfterTheInstanceHasHalfClosed() throws Exception {
    Wire upstream = reconnect();
    upstream.socket.shutdownOutput();
    client.expectEnd();

    client.send(request(100)).close();

    upstream.expect(request(100)).expectEnd();
    awaitNoConnections();
  }

  @Test
  void lastWordsSurviveAResetWhileTheClientGoesOnSending() throws Exception {
    Wire upstream = reconnect();

    upstream.send(response(100)).reset();
    // More than the kernel holds, so the front end has to go on reading to let it through.
    for (int i = 0; i < 400; i++) {
      client.send(RECORD);
    }

    client.expect(response(100)).expectEnd();
    client.close();
    awaitNoConnections();
  }

  @Test
  void aResetByTheClientReachesTheInstanceAfterItsLastWords() throws Exception {
    Wire upstream = reconnect();

    client.send(request(100)).reset();

    upstream.expect(request(100)).expectEnd();
    upstream.close();
    awaitNoConnections();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStalledReaderStopsTheWriterAndLosesNothing(boolean clientWrites) throws Exception {
    int records = 2000;
    byte[] record = RECORD.encode();
    Wire upstream = reconnect();
    Wire writer = clientWrites ? client : upstream;
    Wire reader = clientWrites ? upstream : client;
    FutureTask<Void> writing =
        new FutureTask<>(() -> {
          for (int i = 0; i < records; i++) {
            writer.send(record);
          }
          writer.close();
          return null;
        });
    new Thread(writing).start();

    long taken =
        awaitStandstill(
            () -> frontEnd.counts().bytesFromClients() + frontEnd.counts().bytesFromInstances());

    assertThat(taken).as("bytes taken, most of them into the kernel").isLessThan(32 << 20);
    for (int i = 0; i < records; i++) {
      assertThat(Arrays.equals(reader.read(record.length), record)).isTrue();
    }
    reader.expectEnd();
    writing.get();
  }

  static Stream<Arguments> strangers() {
    byte[] newer = PUB.encode();
    newer[MessageType.HEADER + 2]++;
    return Stream.of(
        Arguments.of("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8), Reason.NOT_GRAPHENE),
        Arguments.of(request(10).encode(), Reason.MALFORMED),
        Arguments.of(header(MessageType.RECON, 0), Reason.MALFORMED),
        Arguments.of(header(MessageType.PUB, 0xffffff), Reason.TOO_LARGE),
        Arguments.of(newer, Reason.UNSUPPORTED_VERSION));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("strangers")
  void aBadOpeningGetsAReasonAndReachesNoInstance(byte[] opening, Reason reason) throws Exception {
    client.send(opening).expect(new Message.ClearErr(reason)).expectEnd();

    client.close();
    awaitNoConnections();
    assertThat(instance.hasConnections()).isFalse();
  }

  @Test
  void theOldestGivesWayWhenUnfinishedOpeningsHoldTooManyBytes() throws Exception {
    byte[] unfinished = Arrays.copyOf(header(MessageType.PUB, 60_000), 60_000);
    FrontEnd busy = fleet.start(fleet.frontEndBuilder(instance.port()).ioThreads(1));
    Wire oldest = fleet.own(Wire.to(busy.port())).send(header(MessageType.PUB, 1000));

    for (int i = 0; i < 600; i++) {
      fleet.own(Wire.to(busy.port())).send(unfinished);
    }

    oldest.expect(new Message.ClearErr(Reason.OVERLOADED));
    fleet.own(Wire.to(busy.port())).send(recon(1));
    instance.accept(recon(1));
  }

  @Test
  void theOldestGivesWayWhenTooManyAreSilent() throws Exception {
    FrontEnd small = boundedBy(new Bounds(10, 2, Duration.ofDays(1)));

    Wire oldest = fleet.own(Wire.to(small.port()));
    Wire older = fleet.own(Wire.to(small.port()));

    Wire newest = fleet.own(Wire.to(small.port()));

    oldest.expectEnd();
    for (Wire kept : List.of(older, newest)) {
      kept.send(recon(1));
      instance.accept(recon(1));
    }
  }

  @Test
  void aConnectionThatFallsSilentIsClosedAtBothEnds() throws Exception {
    FrontEnd impatient = boundedBy(new Bounds(10, 10, Duration.ofMillis(100)));

    Wire silent = fleet.own(Wire.to(impatient.port())).send(recon(1));

    instance.accept(recon(1)).expectEnd();
    silent.expectEnd();
    soon().until(() -> impatient.counts().open() == 0);
  }

  @Test
  void pastTheLimitAConnectionIsRefusedUntilAnotherEnds() throws Exception {
    FrontEnd small = fleet.start(fleet.frontEndBuilder(instance.port()).maxConnections(1));
    Fleet.awaitState(small, instance.port(), State.READY);
    Wire holder = fleet.own(Wire.to(small.port())).send(recon(1));
    Wire upstream = instance.accept(recon(1));

    fleet.own(Wire.to(small.port())).send(PUB).expect(new Message.ClearErr(Reason.OVERLOADED));
    holder.close();
    upstream.close();
    soon().until(() -> small.counts().open() == 0);

    fleet.own(Wire.to(small.port())).send(PUB);
    instance.accept(PUB);
  }

  @Test
  void atTheLimitAStrangerWhomTheInstanceTurnedAwayGivesWay() throws Exception {
    FrontEnd small = boundedBy(new Bounds(1, 10, Duration.ofDays(1)));
    Wire stranger = fleet.own(Wire.to(small.port())).send(recon(1));
    instance.accept(recon(1)).socket.shutdownOutput();
    stranger.expectEnd();

    // Its place would be free by itself after ten seconds, so the refusals are counted.
    for (int refusals = 0; !instance.hasConnections(); refusals++) {
      assertThat(refusals).isLessThan(40);
      long refused = small.counts().refused();
      fleet.own(Wire.to(small.port())).send(PUB);
      soon()
          .pollDelay(Duration.ofMillis(200))
          .until(() -> instance.hasConnections() || small.counts().refused() > refused);
    }

    instance.accept(PUB);
    soon().until(() -> small.counts().open() == 1);
  }

  @Test
  void aDrainFreesThePortAndGivesNoticeBetweenTwoMessages() throws Exception {
    Wire upstream = reconnect();
    Wire witness = fleet.own(Wire.to(frontEnd.port())).send(recon(1));
    Wire witnessUpstream = instance.accept(recon(1)).send(ACK);
    byte[] record = RECORD.encode();
    upstream.send(Arrays.copyOf(record, 2));
    client.read(2);

    CompletableFuture<Void> stopped = Fleet.inBackground(frontEnd::close);
    witness.expect(ACK, NOTICE).close();
    witnessUpstream.close();
    upstream.send(
        ByteBuffer.allocate(2 * record.length - 2)
            .put(record, 2, record.length - 2)
            .put(record)
            .array());

    assertThat(client.read(record.length - 2)).endsWith(record[record.length - 1]);
    client.expect(NOTICE, RECORD);
    assertThat(frontEnd.isReady()).isFalse();
    assertThat(stopped).isNotDone();
    assertThatThrownBy(() -> Wire.to(frontEnd.port())).isInstanceOf(ConnectException.class);
    client.close();
    upstream.close();
    stopped.get();
  }

  @Test
  void aDrainGivesNoNoticeBeforeTheAck() throws Exception {
    Wire silent = fleet.own(Wire.to(frontEnd.port()));
    client.send(recon(1));
    Wire upstream = instance.accept(recon(1));
    soon().until(() -> frontEnd.counts().pending() == 1);

    var _ = Fleet.inBackground(frontEnd::close);
    silent.expectEnd();
    upstream.send(ACK);

    client.expect(ACK, NOTICE);
  }

  @Test
  void aClientThatStaysIsCutWhenTheGraceEnds() throws Exception {
    Wire upstream = reconnect();

    frontEnd.shutdown(Duration.ofMillis(50));

    upstream.expectEnd();
    awaitNoConnections();
  }

  private FrontEnd boundedBy(Bounds bounds) {
    Address address = Address.parse(Fleet.address(instance.port()));
    FrontEnd bounded =
        new FrontEndRuntime(
            new Roster(List.of(address), null, Resolver.SYSTEM),
            new TcpRelay.Settings(new Address(address.host(), 0), 1, bounds),
            0);
    fleet.own(() -> bounded.shutdown(Duration.ZERO));
    return bounded;
  }

  private Wire reconnect() throws Exception {
    client.send(recon(1));
    Wire upstream = instance.accept(recon(1)).send(ACK);
    client.expect(ACK);
    return upstream;
  }

  private void awaitNoConnections() {
    soon().until(() -> frontEnd.counts().open() == 0 && frontEnd.counts().pending() == 0);
    assertThat(frontEnd.instances().get(0).connections()).isZero();
  }

  private static long awaitStandstill(LongSupplier count) {
    long[] last = {0};
    soon()
        .pollInterval(Duration.ofMillis(300))
        .until(() -> {
          long before = last[0];
          last[0] = count.getAsLong();
          return last[0] == before && before > 65_000;
        });
    return last[0];
  }

  private static byte[] header(MessageType type, int length) {
    return ByteBuffer.allocate(MessageType.HEADER).putInt(type.header(length)).array();
  }
}
