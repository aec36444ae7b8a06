package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.ConnectionPolicy;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Each attack in section 5.1 of the Graphene paper, attempted. */
class AttacksTest {
  private static final String SECRET = "card 4111 1111 1111 1111";

  private final World world = new World();

  @Test
  void anEavesdropperSeesNoBodyNameOrKey() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call(request(SECRET).header("token", SECRET));
    client.call(request(SECRET).header("token", SECRET));

    String seen =
        world.wires.stream()
            .flatMap(wire -> Stream.concat(wire.client.sent.stream(), wire.instance.sent.stream()))
            .map(HexFormat.of()::formatHex)
            .collect(Collectors.joining());

    assertThat(seen)
        .hasSizeGreaterThan(4000)
        .doesNotContain(hex(SECRET), hex("prod/checkout"), hex("prod/orders"), hex("echo"))
        .doesNotContain(world.clientKeys.keyId().toString(), world.instanceKeys.keyId().toString());
  }

  @Test
  void aManInTheMiddleWithTheSealingKeyCannotPassAsTheInstance() {
    // The thief claims the instance's record, and signs with a key of their own.
    Credentials real = world.instanceKeys.self();
    world.instanceKeys.rotate(
        new Credentials(real.record(), FakeDirectory.credentials("thief").keys()));

    assertThat(reasonOf(() -> world.client().call(SECRET))).isEqualTo(Reason.BAD_SIGNATURE);
    assertThat(world.lastWire().client.sentTypes()).containsExactly(MessageType.PUB);
  }

  @Test
  void aMemberOfAnotherNameCannotAnswerForTheOneAskedFor() {
    world.instanceKeys.rotate(FakeDirectory.credentials("prod/other"));
    world.clientKeys.learn(world.instanceKeys);

    assertThat(reasonOf(() -> world.client().call(SECRET))).isEqualTo(Reason.WRONG_SERVER);
    assertThat(world.ran).isEmpty();
  }

  @Test
  void aCallerCannotSpoofAnotherKeyOrName() {
    Credentials victim = world.clientKeys.self();
    FakeDirectory intern = new FakeDirectory("dev/intern");
    FakeDirectory.introduce(intern, world.instanceKeys);
    List<SigningKey> keys = intern.self().keys();
    KeyRecord renamed =
        KeyRecord.issue(
            "prod/checkout", Role.MEMBER, Signatures.publicHalves(keys), Instant.EPOCH, keys);

    for (KeyRecord claimed : List.of(victim.record(), renamed)) {
      intern.rotate(new Credentials(claimed, keys));
      assertThat(reasonOf(() -> world.client(intern, World.SIGNED).call("x")))
          .isEqualTo(Reason.BAD_SIGNATURE);
    }
    assertThat(world.ran).isEmpty();
  }

  @Test
  void keysThatACallerBringsItselfOpenNoOrdinaryInstance() {
    List<SigningKey> keys = world.clientKeys.self().keys();
    world.admission = new Admission(name -> true, Set.of(SuiteSpec.DEFAULT), true, false);
    world.clientKeys.rotate(
        new Credentials(KeyRecord.newcomer(Signatures.publicHalves(keys)), keys));

    assertThat(reasonOf(() -> world.client().call("x"))).isEqualTo(Reason.UNKNOWN_KEY);
  }

  @Property(tries = 120, seed = "3")
  void aTamperedBitAnywhereNeverChangesWhatIsDelivered(
      @ForAll @net.jqwik.api.constraints.IntRange(min = 0, max = 7) int victim, @ForAll long seed) {
    World world = new World(seed);
    AtomicInteger count = new AtomicInteger();
    Random random = new Random(seed);
    world.tap =
        (from, message) -> {
          if (count.getAndIncrement() == victim) {
            message[random.nextInt(message.length)] ^= (byte) (1 << random.nextInt(8));
          }
          return message;
        };
    World.Client client = world.client(ConnectionPolicy.RECONNECT);

    boolean failed = false;
    for (String body : List.of("pay 10", "pay 20")) {
      var call = client.start(request(body));
      world.time.until(call::isDone);
      failed |= call.isCompletedExceptionally();
      assertThat(call.isCompletedExceptionally() || call.join().text().equals(body)).isTrue();
    }

    assertThat(world.bodiesRun()).isSubsetOf("pay 10", "pay 20").doesNotHaveDuplicates();

    assertThat(world.endings).doesNotContain(Reason.INTERNAL);
    assertThat(failed || world.wires.size() > 2).as("the damage was noticed").isTrue();
  }

  @Test
  void aReplayedFirstConnectionMakesNoSessionAndRunsNothing() {
    world.client(ConnectionPolicy.NEW_SESSION).call("pay");
    List<byte[]> recorded = world.lastWire().client.sent;

    Wire replay = world.dial();
    replay.client.inject(recorded.get(0));
    world.settle();
    assertThat(world.instance().sessions().size()).isZero();
    replay.client.inject(recorded.get(1));
    world.settle();

    assertThat(world.endings).containsExactly(Reason.CLOSED, Reason.TAMPERED);
    assertThat(world.bodiesRun()).containsExactly("pay");
  }

  @Test
  void aReplayedReconnectionIsAnsweredWithExp() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    client.call("pay");
    List<byte[]> recorded = world.lastWire().client.sent;

    Wire replay = world.dial();
    recorded.forEach(replay.client::inject);
    world.settle();

    assertThat(replay.instance.sentTypes()).containsExactly(MessageType.EXP);
    assertThat(client.call("next")).isEqualTo("next");
    assertThat(world.bodiesRun()).containsExactly("warm", "pay", "next");
  }

  @Test
  void aRecordReplayedOrReflectedOnItsOwnConnectionEndsIt() {
    for (boolean reflect : List.of(false, true)) {
      world.client().call("pay " + reflect);
      Wire wire = world.lastWire();
      byte[] record = (reflect ? wire.instance : wire.client).sent.get(1).clone();
      record[0] = wire.client.sent.get(1)[0];

      wire.client.inject(record);
      world.settle();
    }

    assertThat(world.endings).containsExactly(Reason.TAMPERED, Reason.TAMPERED);
    assertThat(world.ran).hasSize(2);
  }

  @Test
  void refusingAReplayedPubNeverReusesAKey() {
    world.admission = new Admission(name -> false, Set.of(SuiteSpec.DEFAULT), true, false);
    assertThat(reasonOf(() -> world.client().call("x"))).isEqualTo(Reason.NOT_ALLOWED);
    Wire first = world.lastWire();

    Wire replay = world.dial();
    replay.client.inject(first.client.sent.get(0));
    world.settle();

    assertThat(Arrays.copyOf(replay.instance.sent.get(0), 5 + X25519Key.SIZE))
        .isNotEqualTo(Arrays.copyOf(first.instance.sent.get(0), 5 + X25519Key.SIZE));
  }

  @Test
  void stolenLongTermKeysOpenNoRecordedSession() {
    world.client(ConnectionPolicy.NEW_SESSION).call(SECRET);
    Wire recorded = world.lastWire();

    // With the instance's root and sealing keys, the thief can answer the recorded PUB again.
    Responder thief = world.responder();
    Message.Pub pub = (Message.Pub) Message.decode(Slice.of(recorded.client.sent.get(0)));
    var accepted = (Responder.Accepted) world.time.await(thief.answer(pub, null));
    RecordCipher key = InstanceSession.Unconfirmed.of(accepted.agreement(), 0).keys().fromClient();

    Message.Req req = (Message.Req) Message.decode(Slice.of(recorded.client.sent.get(1)));
    assertThat(reasonOf(() -> key.openRecord(req))).isEqualTo(Reason.TAMPERED);
  }

  @Test
  void aStolenSessionHoldsNothingThatOpensItsEarlierConnections() {
    Initiator initiator =
        world.time.await(
            Initiator.start(
                world.party(world.clientKeys, () -> Duration.ZERO), World.SIGNED, null));
    Message ack = world.time.await(world.responder().answer(initiator.pub(), null)).message();
    Agreement agreement = world.time.await(initiator.finish(ack));

    new ClientSession(agreement, 0).firstKeys().close();

    assertThat(agreement.chains())
        .isNotEmpty()
        .allSatisfy(chain -> assertThatThrownBy(chain::expose).hasMessageContaining("erased"));
  }

  @Test
  void neitherSideCanRepudiateItsMessageOrForgeTheOthers() {
    Response response = world.client().call(request("pay 10"));

    Receipt ofRequest = Receipt.parse(world.ran.get(0).receipt().orElseThrow().toJson());
    Receipt ofResponse = Receipt.parse(response.receipt().orElseThrow().toJson());
    ofRequest.verify(world.instanceKeys.anchor());
    ofResponse.verify(world.clientKeys.anchor());

    assertThat(ofRequest.signer())
        .isEqualTo(ofResponse.recipient())
        .extracting(Peer::name)
        .isEqualTo("prod/checkout");
    assertThat(ofResponse.signer())
        .isEqualTo(ofRequest.recipient())
        .extracting(Peer::name)
        .isEqualTo("prod/orders");
    for (Receipt receipt : List.of(ofRequest, ofResponse)) {
      assertThat(receipt.matchesRequest("pay 10".getBytes(UTF_8))).isTrue();
      assertThat(receipt.matchesRequest("pay 99".getBytes(UTF_8))).isFalse();
    }
  }

  @Test
  void aStolenSessionKeyHijacksNothingAndCostsItsOwnerNothing() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("warm");
    Wire thief = world.dial();
    world.tap =
        (from, message) -> {
          if (!(Message.decode(Slice.of(message)) instanceof Message.Recon recon)) {
            return message;
          }
          thief.client.inject(
              new Message.Recon(recon.key(), new byte[Message.RANDOM], recon.tag()).encode());
          return message;
        };

    assertThat(client.call("mine")).isEqualTo("mine");

    assertThat(thief.instance.sentTypes()).containsExactly(MessageType.ERR);
    assertThat(world.endings).contains(Reason.TAMPERED);
    assertThat(world.handshakes).isEqualTo(1);
  }

  @Test
  void forgedRefusalsCauseNoDowngrade() {
    world.tap =
        (from, message) ->
            from.isClient() ? message : new Message.ClearErr(Reason.UNSUPPORTED_SUITE).encode();
    World.Client client = world.client();
    assertThat(reasonOf(() -> client.call("x"))).isEqualTo(Reason.UNSUPPORTED_SUITE);
    world.tap = Wire.Tap.NONE;

    // The instance permits unsigned calls, and the client still signs.
    assertThat(client.call(request("y")).receipt()).isPresent();
    assertThat(world.wires).hasSize(2);
  }

  @Test
  void aRecordsLengthSaysNothingOfHowWellItsBodyWouldCompress() {
    World.Client client = world.client(World.UNSIGNED, ConnectionPolicy.KEEP_OPEN);
    byte[] noise = new byte[4000];
    new Random(1).nextBytes(noise);

    client.call(Request.of("echo", noise));
    client.call(Request.of("echo", new byte[4000]));

    List<byte[]> sent = world.lastWire().client.sent;
    assertThat(sent.get(2)).hasSameSizeAs(sent.get(1));
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }
}
