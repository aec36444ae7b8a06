package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AtMostOnceTest {
  private static final Duration PAST_LEASE = Duration.ofSeconds(11);
  private static final byte[] FORGED_EXP = new Message.Exp(1, Health.READY).encode();

  private final World world = new World();

  @Test
  void aLostResponseIsAnUnknownOutcomeAndTheNextCallWorks() {
    World.Client client = world.client();
    client.call("warm");
    cutAtFirst(MessageType.RES);

    GrapheneException failure = failureOf(() -> client.call("pay"));

    assertThat(failure.reason()).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(failure.mayHaveRun()).isTrue();
    assertThat(client.call("next")).isEqualTo("next");
    assertThat(world.bodiesRun()).containsExactly("warm", "pay", "next");
  }

  @Test
  void aLostRequestIsSentAgainOnceTheInstanceVouchesThatItDidNotRun() {
    World.Client client = world.client();
    client.call("warm");
    cutAtFirst(MessageType.REQ);

    assertThat(client.call("pay")).isEqualTo("pay");

    assertThat(world.bodiesRun()).containsExactly("warm", "pay");
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Test
  void aWithheldRequestCannotRunAfterItWasSentAgain() {
    World.Client client = world.client();
    client.call("warm");
    Wire old = world.lastWire();
    Wire.Tap withhold = (from, message) -> from.equals(old.client) ? Wire.Tap.DROP : message;
    int before = old.client.sent.size();
    world.tap =
        (from, message) -> {
          // It arrives just after the RECON, before the old connection has heard that it lost.
          if (Wire.typeOf(message) == MessageType.RECON) {
            world.time.execute(() -> old.client.inject(old.client.sent.get(before)));
          }
          return withhold.intercept(from, message);
        };
    old.client.hideClose();

    client.call("pay");

    assertThat(world.bodiesRun()).containsExactly("warm", "pay");
  }

  @Test
  void anIdempotentCallIsSentAgainButNotForEver() {
    World.Client client = world.client();
    client.call("warm");
    cutAtFirst(MessageType.RES);
    assertThat(client.call(request("get").idempotent()).text()).isEqualTo("get");
    assertThat(world.bodiesRun()).containsExactly("warm", "get", "get");

    world.handler = call -> world.lastWire().cut();

    assertThat(reasonOf(() -> client.call(request("poison").idempotent())))
        .isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(world.bodiesRun()).filteredOn("poison"::equals).hasSize(4);
  }

  @Test
  void aForgedExpAfterADeliveredFlightNeverCausesAResend() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.tap = (from, message) -> from.isClient() ? message : FORGED_EXP;

    assertThat(reasonOf(() -> client.call("pay"))).isEqualTo(Reason.OUTCOME_UNKNOWN);

    world.tap = Wire.Tap.NONE;
    client.call("next");
    assertThat(world.bodiesRun()).containsExactly("warm", "pay", "next");
  }

  @ParameterizedTest
  @EnumSource(Reason.class)
  void aForgedErrOfAnyReasonNeverCausesAResend(Reason forged) {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.tap =
        (from, message) ->
            from.equals(world.wires.get(1).instance)
                ? new Message.ClearErr(forged).encode()
                : message;

    assertThat(reasonOf(() -> client.call("pay"))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(world.bodiesRun()).containsExactly("warm", "pay");
  }

  @Test
  void outsideTheLeaseARestartCostsAHandshakeAndNoCall() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.time.pass(PAST_LEASE);
    world.crash();

    assertThat(client.call("pay")).isEqualTo("pay");

    assertThat(world.wires.get(1).client.sentTypes()).containsExactly(MessageType.RECON);
    assertThat(world.wires.get(1).instance.sentTypes()).containsExactly(MessageType.EXP);
  }

  @Test
  void outsideTheLeaseAnIdempotentCallStillRidesWithTheRecon() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.time.pass(PAST_LEASE);
    world.crash();

    assertThat(client.call(request("get").idempotent()).text()).isEqualTo("get");

    assertThat(world.wires.get(1).client.sentTypes())
        .containsExactly(MessageType.RECON, MessageType.REQ);
  }

  @Test
  void afterACrashOnlyTheCallsThatWereSentFail() {
    World.Client client = world.client();
    client.call("warm");
    world.handler = call -> {};
    var sent = client.start(request("sent"));
    world.settle();
    world.handler = call -> call.respond(Response.of(call.body()));

    world.crash();
    world.time.pass(Duration.ofNanos(1));

    assertThat(client.call("later")).isEqualTo("later");
    assertThat(reasonOf(() -> sent.getNow(null))).isEqualTo(Reason.OUTCOME_UNKNOWN);
  }

  @Test
  void aWithheldFlightCannotRunAfterItsDeadline() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.tap = (from, message) -> Wire.Tap.DROP;
    assertThat(
            failureOf(() -> client.call(request("pay").timeout(Duration.ofSeconds(1))))
                .mayHaveRun())
        .isTrue();
    List<byte[]> flight = List.copyOf(world.lastWire().client.sent.subList(0, 2));

    Wire late = world.dial();
    flight.forEach(late.client::inject);
    world.settle();

    assertThat(late.instance.sentTypes()).startsWith(MessageType.ACK);
    assertThat(world.bodiesRun()).containsExactly("warm");
  }

  @Test
  void aSlowAckDoesNotShortenDeadlinesForTheRestOfTheSession() {
    World.Client client = world.client();
    world.tap =
        (from, message) -> {
          if (Wire.typeOf(message) != MessageType.ACK) {
            return message;
          }
          world.time.after(SECONDS.toNanos(2), () -> from.inject(message));
          return Wire.Tap.DROP;
        };
    client.call("warm");

    client.call(request("quick").timeout(Duration.ofMillis(100)));

    assertThat(world.bodiesRun()).containsExactly("warm", "quick");
  }

  @ParameterizedTest
  @CsvSource({"3, 1", "4, 2"})
  void aSessionSurvivesThreeUnansweredRecons(int lost, int handshakes) {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    world.time.pass(PAST_LEASE);
    world.tap =
        (from, message) -> {
          if (world.wires.size() > 1 + lost) {
            return message;
          }
          from.wire().cut();
          return Wire.Tap.DROP;
        };

    assertThat(client.call("pay")).isEqualTo("pay");
    assertThat(world.handshakes).isEqualTo(handshakes);
  }

  private void cutAtFirst(MessageType type) {
    world.tap =
        (from, message) -> {
          if (Wire.typeOf(message) != type) {
            return message;
          }
          world.tap = Wire.Tap.NONE;
          from.wire().cut();
          return Wire.Tap.DROP;
        };
  }
}
