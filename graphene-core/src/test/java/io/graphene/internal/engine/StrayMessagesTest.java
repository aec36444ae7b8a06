package io.graphene.internal.engine;

import static io.graphene.sim.Insider.call;
import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.Insider;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every message in every state, and frames that only a peer with real keys could send. */
class StrayMessagesTest {
  private final World world = new World();

  enum Stage {
    UNOPENED,
    ANSWERING,
    CONFIRMING,
    ESTABLISHED
  }

  enum ClientStage {
    AWAITING_ACK,
    RECONNECTING,
    ESTABLISHED
  }

  static List<Message> strays() {
    byte[] junk = new byte[80];
    new Random(1).nextBytes(junk);
    return List.of(
        new Message.Pub(1, junk),
        new Message.Ack(junk),
        new Message.Recon(new SessionKey(Arrays.copyOf(junk, 64)), new byte[16], new byte[16]),
        new Message.Req(false, Slice.of(junk)),
        new Message.Req(true, Slice.of(junk)),
        new Message.Res(Slice.of(junk)),
        new Message.Exp(1, Health.READY),
        new Message.ClearErr(Reason.OVERLOADED),
        new Message.SealedErr(junk));
  }

  static Stream<Arguments> atTheInstance() {
    return strays().stream()
        .flatMap(stray -> Stream.of(Stage.values()).map(stage -> Arguments.of(stage, stray)));
  }

  static Stream<Arguments> atTheClient() {
    return strays().stream()
        .flatMap(stray -> Stream.of(ClientStage.values()).map(stage -> Arguments.of(stage, stray)));
  }

  @ParameterizedTest
  @MethodSource("atTheInstance")
  void aStrayMessageCostsTheInstanceOnlyThatConnection(Stage stage, Message stray) {
    World.Client bystander = world.client();
    bystander.call("before");
    Writer bytes = new Writer();
    Wire wire =
        switch (stage) {
          case UNOPENED -> world.dial();
          case ANSWERING -> {
            bytes.raw(world.lastWire().client.sent.get(0));
            yield world.dial();
          }
          case CONFIRMING -> Insider.client(world, World.SIGNED).wire();
          case ESTABLISHED -> {
            world.client().call("before");
            yield world.lastWire();
          }
        };

    wire.client.inject(bytes.raw(stray.encode()).toArray());
    world.settle();

    assertThat(world.endings).containsExactly(expected(stage, stray));
    assertThat(wire.instance.isClosed()).isTrue();
    assertThat(bystander.call("after")).isEqualTo("after");
    assertThat(world.wires.get(0).client.isClosed()).isFalse();
  }

  private static Reason expected(Stage stage, Message stray) {
    if (stage == Stage.UNOPENED && stray instanceof Message.Opening) {
      return stray instanceof Message.Pub ? Reason.WRONG_SERVER : Reason.SESSION_EXPIRED;
    }
    boolean hasKeys = stage == Stage.CONFIRMING || stage == Stage.ESTABLISHED;
    return hasKeys && stray instanceof Message.Req req && !req.early()
        ? Reason.TAMPERED
        : Reason.MALFORMED;
  }

  @ParameterizedTest
  @MethodSource("atTheClient")
  void aStrayMessageCostsTheClientOnlyThatConnection(ClientStage stage, Message stray) {
    World.Client client =
        world.client(
            stage == ClientStage.ESTABLISHED
                ? ConnectionPolicy.KEEP_OPEN
                : ConnectionPolicy.RECONNECT);
    if (stage != ClientStage.AWAITING_ACK) {
      client.call("warm");
    }
    AtomicReference<Wire> victim = new AtomicReference<>();
    world.tap =
        (from, message) ->
            !from.isClient() && victim.compareAndSet(null, from.wire()) ? stray.encode() : message;

    var call = client.start(request("pay"));
    world.time.until(call::isDone);

    assertThat(victim.get().client.isClosed()).isTrue();
    if (stage != ClientStage.AWAITING_ACK) {
      assertThat(reasonOf(call::join)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    } else if (call.isCompletedExceptionally()) {
      assertThat(reasonOf(call::join)).isEqualTo(Reason.MALFORMED);
    }
    assertThat(client.call("after")).isEqualTo("after");
    assertThat(world.bodiesRun()).doesNotHaveDuplicates();
  }
}
