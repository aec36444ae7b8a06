package io.graphene.internal.engine;

import static io.graphene.sim.Insider.call;
import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.internal.wire.MessageType;
import io.graphene.sim.Insider;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** True messages, moved to a place or a time where they do not belong. */
class SplicingTest {
  private final World world = new World();

  @Test
  void anAckFromAnotherHandshakeIsRefused() {
    world.client().call("first");
    byte[] recorded = world.lastWire().instance.sent.get(0);
    world.tap = (from, message) -> Wire.typeOf(message) == MessageType.ACK ? recorded : message;

    assertThat(reasonOf(() -> world.client().call("second"))).isEqualTo(Reason.TAMPERED);
    assertThat(world.bodiesRun()).containsExactly("first");
  }

  @Test
  void aPubThatIsMoreThanFiveMinutesOldGetsNoAck() {
    world.client().call("first");
    byte[] pub = world.lastWire().client.sent.get(0);

    world.time.pass(Duration.ofSeconds(299));
    assertThat(answerTo(pub)).isEqualTo(MessageType.ACK);
    world.time.pass(Duration.ofSeconds(2));
    assertThat(answerTo(pub)).isEqualTo(MessageType.ERR);
    assertThat(world.endings).contains(Reason.CLOCK_SKEW);
  }

  @Test
  void aRenewalsPubStartsNoSessionOfItsOwn() {
    byte[] pub = Insider.client(world, World.SIGNED).renewal().message().copy();

    assertThat(answerTo(pub)).isEqualTo(MessageType.ERR);
    assertThat(world.endings).containsExactly(Reason.BAD_SIGNATURE);
  }

  @Test
  void aSignatureFromAnotherSessionOfTheSameMemberIsRefused() {
    Insider one = Insider.client(world, World.SIGNED);
    Insider other = Insider.client(world, World.SIGNED);

    one.send(call(1, "pay"), one.sign(1, "pay", 0));
    other.send(call(1, "pay"), one.sign(1, "pay", 0));
    world.settle();

    assertThat(world.bodiesRun()).containsExactly("pay");
    assertThat(world.endings).containsExactly(Reason.BAD_SIGNATURE);
  }

  @Test
  void aRecordThatIsLeftOutEndsTheConnectionBeforeTheNextIsRead() {
    World.Client client = world.client();
    client.call("warm");
    world.tap = (from, message) -> Wire.Tap.DROP;
    var skipped = client.start(request("lock"));
    world.settle();
    world.tap = Wire.Tap.NONE;

    client.call("write");

    assertThat(world.endings).containsExactly(Reason.TAMPERED);
    assertThat(skipped).isCompleted();
    assertThat(world.bodiesRun()).containsExactly("warm", "lock", "write");
  }

  private MessageType answerTo(byte[] pub) {
    Wire wire = world.dial();
    wire.client.inject(pub);
    world.settle();
    return wire.instance.sentTypes().get(0);
  }
}
