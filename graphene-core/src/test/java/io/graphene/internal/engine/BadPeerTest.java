package io.graphene.internal.engine;

import static io.graphene.sim.Insider.call;
import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.Insider;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every message in every state, and frames that only a peer with real keys could send. */
class BadPeerTest {
  private static final Refusal WHY = new Refusal(Reason.CANCELLED, "");

  private final World world = new World();

  @Test
  void aMessageCutShortAtAnyByteRunsNothing() {
    for (int length = 1; ; length++) {
      World.Client client = world.client(World.UNSIGNED, ConnectionPolicy.KEEP_OPEN);
      client.call("warm");
      world.tap = (from, message) -> Wire.Tap.DROP;
      var call = client.start(request("cut"));
      world.settle();
      call.cancel(false);
      Wire wire = world.lastWire();
      byte[] record = wire.client.sent.get(2);
      if (length == record.length) {
        break;
      }

      wire.client.inject(Arrays.copyOf(record, length));
      wire.client.close();
      world.settle();
      world.tap = Wire.Tap.NONE;
    }

    assertThat(world.bodiesRun()).containsOnly("warm");
    assertThat(world.endings).hasSizeGreaterThan(30).containsOnly(Reason.CONNECTION_LOST);
  }

  @ParameterizedTest
  @CsvSource({
    "c1ffffff, TOO_LARGE",
    "c4020000, TOO_LARGE",
    "16, NOT_GRAPHENE",
    "47, NOT_GRAPHENE",
    "c10000040d0a0201, UNSUPPORTED_VERSION"
  })
  void aBadStartIsRefusedAtOnce(String hex, Reason reason) {
    world.dial().client.inject(HexFormat.of().parseHex(hex));
    world.settle();

    assertThat(world.endings).containsExactly(reason);
  }

  @Test
  void aHandshakeThatDawdlesIsDropped() {
    Wire slow = world.dial();
    Wire unconfirmed = Insider.client(world, World.SIGNED).wire();
    slow.client.inject(HexFormat.of().parseHex("c1000800"));

    for (int second = 0; second < 11; second++) {
      slow.client.inject(new byte[1]);
      world.time.pass(Duration.ofSeconds(1));
    }

    assertThat(slow.instance.isClosed() && unconfirmed.instance.isClosed()).isTrue();
  }

  @Test
  void pubsThatWaitToBeAnsweredAreBoundedThoughTheirConnectionsHaveGone() {
    List<Runnable> queued = new ArrayList<>();
    world.workers = queued::add;
    byte[] pub = new Message.Pub(1, new byte[59_000]).encode();
    for (long sent = 0; sent < Limits.STRANGERS_BYTES; sent += 59_000) {
      Wire wire = world.dial();
      wire.client.inject(pub);
      world.time.pass(Duration.ofMillis(2));
      wire.client.close();
    }
    world.settle();

    assertThat(world.endings).contains(Reason.OVERLOADED);
    assertThat(queued.size() * 59_000L).isLessThanOrEqualTo(Limits.STRANGERS_BYTES);

    world.workers = world.time;
    queued.forEach(Runnable::run);
    assertThat(world.client().call("after")).isEqualTo("after");
  }

  static Stream<Arguments> forbidden() {
    Frame.Body unfinished = new Frame.Body(16 << 20, Slice.EMPTY);
    LongFunction<Frame> large = n -> new Frame.Call(n, false, 60_000, "echo", Map.of(), unfinished);
    return Stream.<List<Frame>>of(
            List.of(call(0, "")),
            List.of(large.apply(2), large.apply(2)),
            List.of(large.apply(2), large.apply(1)),
            List.of(large.apply(1), large.apply(2), large.apply(3)),
            List.of(
                new Frame.Call(1, false, 60_000, "echo", Map.of(), new Frame.Body(1, Slice.EMPTY)),
                new Frame.Data(1, Slice.of(new byte[2]))),
            List.of(new Frame.Call(1, true, 60_000, "echo", Map.of(), unfinished)),
            List.of(new Frame.Reply(1, 0, 0, Map.of(), unfinished)),
            List.of(new Frame.Sign(0, 0, List.of())),
            List.of(new Frame.Rekey()),
            List.of(new Frame.Drain()),
            List.of(new Frame.Pong(0)),
            List.of(new Frame.Renew(Slice.of(new Message.Ack(new byte[0]).encode()))))
        .map(Arguments::of);
  }

  @ParameterizedTest
  @MethodSource("forbidden")
  void forbiddenFramesEndTheConnection(List<Frame> frames) {
    Insider.client(world, World.UNSIGNED).send(frames.toArray(Frame[]::new));
    world.settle();

    assertThat(world.endings).containsExactly(Reason.MALFORMED);
    assertThat(world.ran).isEmpty();
    assertThat(world.instance().bufferedBytes()).isZero();
  }

  @Test
  void aCallIsDeliveredOnlyUnderItsOwnValidSignature() {
    List<Function<Insider, List<Frame>>> forgeries =
        List.of(
            client -> List.of(call(1, "pay")),
            client -> List.of(call(1, "pay 99"), client.sign(1, "pay 10", 0)),
            client -> List.of(call(2, "pay"), client.sign(1, "pay", 0)),
            client ->
                List.of(call(1, "pay"), client.sign(1, "pay", Duration.ofHours(2).toMillis())),
            client ->
                List.of(call(1, "pay"), Insider.client(world, World.SIGNED).sign(1, "pay", 0)),
            client -> List.of(call(1, "pay"), new Frame.Sign(0, 0, List.of())));
    for (var forgery : forgeries) {
      Insider client = Insider.client(world, World.SIGNED);
      client.send(forgery.apply(client).toArray(Frame[]::new));
      world.settle();
    }
    assertThat(world.endings).hasSameSizeAs(forgeries).containsOnly(Reason.BAD_SIGNATURE);

    Insider honest = Insider.client(world, World.SIGNED);
    honest.send(call(1, "honest"), honest.sign(1, "honest", 0));
    world.settle();
    assertThat(world.bodiesRun()).containsExactly("honest");
  }

  @Test
  void aDeclaredLengthPastTheLimitIsRefusedBeforeAnythingIsHeld() {
    Insider client = Insider.client(world, World.UNSIGNED);

    client.send(
        new Frame.Call(1, false, 60_000, "echo", Map.of(), new Frame.Body(1L << 50, Slice.EMPTY)));

    Frame.Reset reset = (Frame.Reset) client.frames().get(0);
    assertThat(reset.why().reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(reset.why().detail()).contains("16 MiB");
    assertThat(world.instance().bufferedBytes()).isZero();
  }

  @Test
  void aBodyThatStopsArrivingGivesItsMemoryBack() {
    Insider client = Insider.client(world, World.UNSIGNED);
    client.send(
        new Frame.Call(1, false, 1L << 50, "echo", Map.of(), new Frame.Body(1 << 20, Slice.EMPTY)));

    for (int i = 0; i < 10; i++) {
      world.time.pass(Duration.ofSeconds(5));
      assertThat(i > 0 || world.instance().bufferedBytes() > 1 << 20).isTrue();
      world.time.pass(Duration.ofSeconds(5));
      client.send(new Frame.Ping());
    }

    assertThat(world.instance().bufferedBytes()).isZero();
    assertThat(world.endings).isEmpty();
  }

  @Test
  void callsPastTheLimitInFlightAreRefused() {
    world.handler = call -> {};
    Insider client = Insider.client(world, World.UNSIGNED);

    client.send(
        IntStream.rangeClosed(1, Limits.CALLS_IN_FLIGHT + 1)
            .mapToObj(n -> call(n, ""))
            .toArray(Frame[]::new));

    assertThat(client.frames())
        .singleElement()
        .extracting(frame -> ((Frame.Reset) frame).why().reason())
        .isEqualTo(Reason.OVERLOADED);
  }

  @Test
  void aClientThatSendsButNeverReadsIsCutOff() {
    Insider client = Insider.client(world, World.UNSIGNED);
    client.wire().instance.stall(true);
    Frame[] pings = Collections.nCopies(40_000, new Frame.Ping()).toArray(Frame[]::new);

    client.send(pings);
    client.send(pings);
    world.settle();

    assertThat(world.endings).containsExactly(Reason.OVERLOADED);
  }

  @Property(tries = 150, seed = "5")
  void damagedFramesBehindTheEncryptionAreNeverAnInternalFault(@ForAll long seed) {
    World world = new World(seed);
    Random random = new Random(seed);
    Writer record = new Writer();
    List.of(
            call(1, "a"),
            new Frame.Data(1, Slice.EMPTY),
            new Frame.Credit(1, 9),
            new Frame.End(1),
            new Frame.Reset(1, true, WHY),
            call(2, "b"),
            new Frame.Finish(true))
        .forEach(frame -> frame.write(record));
    byte[] bytes = record.toArray();
    for (int i = 0; i <= random.nextInt(3); i++) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(1 << (1 + random.nextInt(8)));
    }

    Insider.client(world, World.UNSIGNED).sendRaw(bytes);
    world.time.pass(Duration.ofSeconds(46));

    assertThat(world.endings).hasSize(1).doesNotContain(Reason.INTERNAL);
    assertThat(world.instance().bufferedBytes()).isZero();
  }

  @Test
  void anUnsignedResponseInASignedSessionIsNotDelivered() {
    world.impersonated = true;
    var call = world.client().start(request("pay").timeout(Duration.ofSeconds(1)));
    Insider instance = Insider.instance(world);
    assertThat(instance.frames()).hasSize(2);

    instance.send(new Frame.Reply(1, 0, 0, Map.of(), new Frame.Body(0, Slice.EMPTY)));

    assertThat(((Frame.Close) instance.frames().get(0)).why().reason())
        .isEqualTo(Reason.BAD_SIGNATURE);
    assertThat(reasonOf(() -> world.time.await(call))).isEqualTo(Reason.OUTCOME_UNKNOWN);
  }

  @Test
  void anInstanceCannotMakeTheClientAllocateOrPrintWhatItLikes() {
    world.impersonated = true;
    World.Client client = world.client(World.UNSIGNED, ConnectionPolicy.KEEP_OPEN);
    var huge = client.start(request("a"));
    var refused = client.start(request("b"));
    Insider instance = Insider.instance(world);
    instance.frames();

    instance.send(new Frame.Reply(1, 0, 0, Map.of(), new Frame.Body(1L << 40, Slice.EMPTY)));
    instance.sendRaw(
        new Writer()
            .u8(6)
            .number(2)
            .flag(false)
            .reason(Reason.NOT_ALLOWED)
            .text("no\nERROR forged")
            .toArray());

    assertThat(reasonOf(() -> world.time.await(huge))).isEqualTo(Reason.TOO_LARGE);
    assertThat(failureOf(() -> world.time.await(refused)))
        .hasMessageContaining("no\\u000aERROR forged");
  }
}
