package io.graphene.internal.handshake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.Insider;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The claim of the diverse suites: one family that holds is enough. Each attack runs against every
 * surviving family, and then with every secret, where it must succeed to show that it is real.
 */
class DiversityTest {
  static final String THEFTS = "io.graphene.internal.handshake.Theft#all";

  @ParameterizedTest
  @MethodSource(THEFTS)
  void readingEitherDirectionTakesEveryFamily(Theft theft) {
    Scene scene = new Scene(theft);
    scene.call(scene.victim, "the secret");
    Message.Sealed request = sealed(scene.end.sent.get(1));
    Message.Sealed response = sealed(scene.end.inbox.remove());
    ConnectionKeys stolen = new ClientSession(scene.thief, 0).firstKeys();

    assertThat(scene.world.bodiesRun()).containsExactly("the secret");
    attack(theft, Reason.TAMPERED, () -> read(stolen.fromClient(), request));
    attack(theft, Reason.TAMPERED, () -> read(stolen.fromInstance(), response));
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void forgingARecordTakesEveryFamilyEvenWithEverySigningKey(Theft theft) {
    Scene scene = new Scene(theft);

    scene.call(scene.with(scene.thief, scene.victim.temporaryKeys()), "forged");

    scene.assertRanOnlyIfTotal(Reason.TAMPERED);
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void forgingACallTakesEveryFamilyEvenWithEveryRecordKey(Theft theft) {
    Scene scene = new Scene(theft);

    scene.call(scene.with(scene.victim, scene.thief.temporaryKeys()), "forged");

    scene.assertRanOnlyIfTotal(Reason.BAD_SIGNATURE);
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void aRecordSealedByTheFallenLayersAloneIsRefused(Theft theft) {
    Scene scene = new Scene(theft);
    Agreement real = scene.victim;
    SuiteSpec stripped = new SuiteSpec(List.of(), theft.fallen(theft.suite().layers()));
    Agreement fewer =
        new Agreement(
            new Proposal(World.SERVICE, stripped, false),
            real.terms(),
            real.hash(),
            real.own(),
            List.of(),
            real.peer(),
            theft.fallen(real.chains()),
            List.of());

    scene.send(fewer, Insider.call(1, "forged"), sign(real, "forged").frame());

    scene.assertRanOnlyIfTotal(Reason.TAMPERED);
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void aCallSignedByTheFallenLayersAloneIsRefused(Theft theft) {
    Scene scene = new Scene(theft);
    Frame.Sign whole = sign(scene.victim, "forged").frame();
    Frame.Sign stripped = new Frame.Sign(0, whole.age(), theft.fallen(whole.signatures()));

    scene.send(scene.victim, Insider.call(1, "forged"), stripped);

    scene.assertRanOnlyIfTotal(Reason.BAD_SIGNATURE);
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void takingOverTheSessionByReconnectingTakesEveryFamily(Theft theft) {
    Scene scene = new Scene(theft);
    scene.send(scene.victim, new Frame.Ping());
    ClientSession stolen = new ClientSession(scene.thief, 0);
    stolen.firstKeys().close();
    Wire.End end = scene.world.dial().client;

    end.send(Slice.of(stolen.reconnect().recon().encode()));
    scene.world.settle();

    assertThat(Wire.typeOf(end.inbox.remove()))
        .isEqualTo(theft.isTotal() ? MessageType.ACK : MessageType.EXP);
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void passingAsTheClientTakesEveryFamilyInAnySuite(Theft theft) {
    World world = theft.world();
    Credentials real = world.clientKeys.self();

    for (List<SigningKey> keys : List.of(theft.keys(real.keys()), theft.fallen(real.keys()))) {
      world.clientKeys.rotate(new Credentials(real.record(), keys));
      impersonate(theft, world);
    }
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void passingAsTheInstanceTakesEveryFamilyInAnySuite(Theft theft) {
    World world = theft.world();
    Credentials real = world.instanceKeys.self();

    for (List<SigningKey> keys : List.of(theft.keys(real.keys()), theft.fallen(real.keys()))) {
      world.instanceKeys.rotate(new Credentials(real.record(), keys));
      impersonate(theft, world);
    }
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void swappingAKeyShareOrTheSuiteOfAPubTakesEveryFamily(Theft theft) {
    World world = theft.world();
    DocumentedClient victim = new DocumentedClient(world, theft.suite(), Party.NOT_RENEWING);
    List<byte[]> own =
        theft.suite().exchanges().stream().map(e -> FreshKeys.share(e).publicValue()).toList();
    Payload.Offer swapped = new Payload.Offer(theft.suite(), true, own, List.of());
    Payload.Offer lowered =
        new Payload.Offer(SuiteSpec.DEFAULT, true, own.subList(0, 1), List.of());

    for (Payload.Offer offer : List.of(swapped, lowered)) {
      Message.Pub pub = rewrite(theft, world, victim, offer);
      attack(
          theft,
          Reason.BAD_SIGNATURE,
          () -> {
            if (world.time.await(world.responder().answer(pub, null))
                instanceof Responder.Refused refused) {
              throw refused.why();
            }
          });
    }
  }

  @ParameterizedTest
  @MethodSource(THEFTS)
  void forgingAReceiptTakesEveryFamily(Theft theft) {
    Scene scene = new Scene(theft);
    Agreement real = scene.victim;
    List<SigningKey> own = Theft.member("thief", theft.families()).keys();
    Delegation toThief = delegateTo(real.own().delegation(), own);
    Agreement redelegated =
        new Agreement(
            real.proposal(),
            real.terms(),
            real.hash(),
            resign(theft, scene.world, real.own(), toThief, real.own().binding()),
            own,
            real.peer(),
            real.chains(),
            real.saltKeys());

    for (Agreement forger : List.of(scene.thief, redelegated)) {
      Receipt forged = Receipt.parse(sign(forger, "forged").receipts().get(0).toJson());
      attack(theft, Reason.BAD_SIGNATURE, () -> forged.verify(scene.world.instanceKeys.anchor()));
    }
  }

  /** Runs an attack, which must succeed if all was stolen and otherwise fail for this reason. */
  static void attack(Theft theft, Reason reason, ThrowingCallable attack) {
    Throwable thrown = catchThrowable(attack);
    if (theft.isTotal()) {
      assertThat(thrown).isNull();
    } else {
      assertThat(thrown).isNotNull();
      GrapheneException failure = Failures.typed(thrown);
      assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
    }
  }

  private static void impersonate(Theft theft, World world) {
    for (SuiteSpec suite : List.of(theft.suite(), SuiteSpec.DEFAULT)) {
      World.Client client =
          world.client(world.clientKeys, new Proposal(World.SERVICE, suite, false));
      attack(theft, Reason.BAD_SIGNATURE, () -> client.call("forged"));
    }
    assertThat(world.ran.isEmpty()).isNotEqualTo(theft.isTotal());
  }

  /** Puts another offer in the victim's PUB, under the victim's own ephemeral key. */
  private static Message.Pub rewrite(
      Theft theft, World world, DocumentedClient victim, Payload.Offer offer) {
    X25519Key sealingKey = world.instanceKeys.sealingSecret();
    byte[] ephemeral = NoiseNk.ephemeralOf(victim.pub.noise());
    NoiseNk noise = NoiseNk.forSealingKey(1, sealingKey.publicValue());
    noise.mix(ephemeral, sealingKey.agree(ephemeral));
    byte[] binding =
        Transcript.start(offer.suite(), 1, sealingKey.publicValue(), Party.NOT_RENEWING)
            .said(ephemeral, noise.hash(), victim.own.record(), offer.encode())
            .binding();
    Delegation delegation = victim.own.delegation();
    if (!offer.suite().isDiverse()) {
      delegation = delegateTo(delegation, Theft.member("thief", 1).keys());
    }
    SignedDelegation proof = resign(theft, world, victim.own, delegation, binding);
    Payload payload = new Payload(offer.encode(), delegation, proof.signatures());
    // The thief repeats the victim's key and nonce, so he needs a thread with a cipher of his own.
    return CompletableFuture.supplyAsync(
            () -> new Message.Pub(1, noise.seal(payload.write(new Writer()).toArray())),
            task -> new Thread(task).start())
        .join();
  }

  /** Signs with the fallen root keys, and keeps the victim's true signature for the survivor. */
  private static SignedDelegation resign(
      Theft theft, World world, SignedDelegation real, Delegation delegation, byte[] binding) {
    List<byte[]> fresh =
        SignedDelegation.sign(world.clientKeys.self(), delegation, binding).signatures();
    return new SignedDelegation(
        real.record(), delegation, binding, theft.loot(fresh, real.signatures()::get));
  }

  private static Delegation delegateTo(Delegation real, List<SigningKey> keys) {
    return new Delegation(
        false,
        real.signerName(),
        real.signerKey(),
        real.peerName(),
        Signatures.publicHalves(keys),
        real.time(),
        real.validity());
  }

  private static Notary.Batch sign(Agreement signer, String body) {
    BodyDigest digest = new BodyDigest(signer.proposal().suite(), body.getBytes(UTF_8), false);
    return new Notary(signer, signer.summary())
        .sign(0, 0, List.of(new Content(1, "echo", Map.of(), 0, digest, null)));
  }

  private static Message.Sealed sealed(byte[] message) {
    return (Message.Sealed) Message.decode(Slice.of(message));
  }

  private static void read(RecordCipher cipher, Message.Sealed record) {
    assertThat(new String(cipher.openRecord(record).copy(), ISO_8859_1)).contains("the secret");
  }

  /** A real instance that has just answered the victim's PUB, and the thief's copy of it all. */
  private static final class Scene {
    final Theft theft;
    final World world;
    final Wire.End end;
    final Agreement victim;
    final Agreement thief;

    Scene(Theft theft) {
      this.theft = theft;
      world = theft.world();
      end = world.dial().client;
      DocumentedClient client = new DocumentedClient(world, theft.suite(), Party.NOT_RENEWING);
      end.send(Slice.of(client.pub.encode()));
      world.settle();
      victim = client.finish((Message.Ack) Message.decode(Slice.of(end.inbox.remove())));
      thief = theft.rebuild(client, victim);
    }

    /** Returns a session that seals as {@code sealer} does, and signs with these keys. */
    Agreement with(Agreement sealer, List<SigningKey> temporaryKeys) {
      return new Agreement(
          victim.proposal(),
          victim.terms(),
          victim.hash(),
          victim.own(),
          temporaryKeys,
          victim.peer(),
          sealer.chains(),
          victim.saltKeys());
    }

    void call(Agreement caller, String body) {
      send(caller, Insider.call(1, body), sign(caller, body).frame());
    }

    /** Sends the connection's first record. */
    void send(Agreement sealer, Frame... frames) {
      Writer record = new Writer();
      List.of(frames).forEach(frame -> frame.write(record));
      RecordCipher cipher = new ClientSession(sealer, 0).firstKeys().fromClient();
      end.send(cipher.sealRecord(MessageType.REQ, false, record.view()));
      world.settle();
    }

    void assertRanOnlyIfTotal(Reason otherwise) {
      assertThat(world.bodiesRun()).isEqualTo(theft.isTotal() ? List.of("forged") : List.of());
      assertThat(world.endings).isEqualTo(theft.isTotal() ? List.of() : List.of(otherwise));
    }
  }
}
