package io.graphene.internal.handshake;

import static io.graphene.testing.Failing.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.southernstorm.noise.protocol.CipherStatePair;
import com.southernstorm.noise.protocol.HandshakeState;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The envelope against noise-java, with a payload that is written here field by field. */
class ForeignNoiseTest {
  private static final byte[] PROLOGUE =
      HexFormat.of().parseHex("08" + "6772617068656e65" + "0101");

  private final World world = new World();
  private final byte[] buffer = new byte[4096];

  @Test
  void aForeignInitiatorCompletesAHandshakeWithTheInstance() throws Exception {
    HandshakeState foreign = foreign(HandshakeState.INITIATOR);
    X25519Key ephemeral = X25519Key.generate();
    foreign.getFixedEphemeralKey().setPrivateKey(ephemeral.export().expose(), 0);
    byte[] sealingKey = world.instanceKeys.sealingSecret().publicValue();
    foreign.getRemotePublicKey().setPublicKey(sealingKey, 0);
    foreign.start();
    // The signature covers h as it stands after e and es, which noise-java does not show.
    byte[] h =
        mix(
            mix(
                mix(Arrays.copyOf(foreign.getProtocolName().getBytes(UTF_8), 64), PROLOGUE),
                sealingKey),
            ephemeral.publicValue());
    byte[] payload = clientPayload(h);
    int length = foreign.writeMessage(buffer, 0, payload, 0, payload.length);

    Responder responder = world.responder();
    var accepted =
        (Responder.Accepted)
            world.time.await(
                responder.answer(new Message.Pub(1, Arrays.copyOf(buffer, length)), null));

    byte[] ack = ((Message.Ack) accepted.message()).answer();
    foreign.readMessage(ack, 0, ack.length, buffer, 0);
    assertThat(buffer[0]).as("accepted").isEqualTo((byte) 1);
    assertThat(accepted.agreement().hash()).isEqualTo(foreign.getHandshakeHash());
    assertThat(accepted.agreement().peer().record().name()).isEqualTo("prod/checkout");
  }

  @Test
  void aForeignResponderOpensPubAndIsUnderstood() throws Exception {
    HandshakeState foreign = foreignResponder();
    Initiator initiator =
        world.time.await(Initiator.start(party(world.clientKeys), World.SIGNED, null));

    byte[] pub = initiator.pub().noise();
    int length = foreign.readMessage(pub, 0, pub.length, buffer, 0);
    Payload payload = new Reader(Arrays.copyOf(buffer, length)).whole(Payload::read);
    byte[] refusal = new Writer().flag(false).reason(Reason.NOT_ALLOWED).text("go away").toArray();
    length = foreign.writeMessage(buffer, 0, refusal, 0, refusal.length);

    assertThat(payload.delegation().peerName()).isEqualTo("prod/orders");
    Message err = new Message.SealedErr(Arrays.copyOf(buffer, length));
    assertThat(failureOf(() -> world.time.await(initiator.finish(err)))).hasMessage("go away");
  }

  @Test
  void bothArriveAtTheSameTransportKeys() throws Exception {
    HandshakeState foreign = foreignResponder();
    byte[] sealingKey = world.instanceKeys.sealingSecret().publicValue();
    NoiseNk noise = NoiseNk.forSealingKey(1, sealingKey);
    X25519Key ephemeral = X25519Key.generate();
    noise.mix(ephemeral.publicValue(), ephemeral.agree(sealingKey));
    byte[] first = noise.seal(new byte[0]);
    foreign.readMessage(first, 0, first.length, buffer, 0);
    byte[] second = Arrays.copyOf(buffer, foreign.writeMessage(buffer, 0, new byte[0], 0, 0));
    noise.mix(NoiseNk.ephemeralOf(second), ephemeral.agree(NoiseNk.ephemeralOf(second)));
    assertThat(noise.open(second)).isEmpty();

    CipherStatePair theirs = foreign.split();
    List<Secret> ours = noise.split();

    for (int i = 0; i < 2; i++) {
      byte[] text = {1, 2, 3};
      int length =
          (i == 0 ? theirs.getReceiver() : theirs.getSender())
              .encryptWithAd(null, text, 0, buffer, 0, 3);
      Aead key = new Aead(Suite.Encryption.AES_256_GCM, ours.get(i));
      assertThat(key.open(0, new byte[0], new Slice(buffer, 0, length), new byte[3]).copy())
          .isEqualTo(text);
    }
  }

  @Test
  void oneEphemeralKeyCannotSealTwoPayloads() {
    NoiseNk noise = NoiseNk.forSealingKey(1, new byte[32]);
    noise.mix(new byte[32], new Secret(Secret.randomBytes(32)));
    noise.seal(new byte[1]);

    assertThatThrownBy(() -> noise.seal(new byte[2])).hasMessageContaining("new ephemeral key");
  }

  private Party party(FakeDirectory keys) {
    return world.party(keys, () -> Duration.ZERO);
  }

  private byte[] clientPayload(byte[] h) {
    byte[] fields =
        new Writer()
            .bytes(new byte[] {1, 1, 1, 1, 1, 3, 2})
            .flag(false)
            .number(1)
            .bytes(FreshKeys.share(Suite.KeyExchange.ML_KEM_768).publicValue())
            .number(0)
            .toArray();
    byte[] delegation =
        new Writer()
            .flag(false)
            .text("prod/checkout")
            .raw(HexFormat.of().parseHex(world.clientKeys.keyId().toString()))
            .text("prod/orders")
            .number(0)
            .number(party(world.clientKeys).clock().millis())
            .number(3_900_000)
            .toArray();
    byte[] binding =
        Hash.BLAKE2B.digest(
            new Writer().text("graphene binding").bytes(h).number(0).bytes(fields).view());
    byte[] signed =
        new Writer().text("graphene delegation").raw(delegation).bytes(binding).toArray();
    byte[] signature = world.clientKeys.self().keys().get(0).sign(signed);
    return new Writer().bytes(fields).raw(delegation).number(1).bytes(signature).toArray();
  }

  private static byte[] mix(byte[] h, byte[] data) {
    return Hash.BLAKE2B.digest(new Writer().raw(h).raw(data).view());
  }

  private HandshakeState foreignResponder() throws GeneralSecurityException {
    HandshakeState state = foreign(HandshakeState.RESPONDER);
    state.getLocalKeyPair().setPrivateKey(world.instanceKeys.sealingSecret().export().expose(), 0);
    state.start();
    return state;
  }

  private static HandshakeState foreign(int role) throws GeneralSecurityException {
    HandshakeState state = new HandshakeState("Noise_NK_25519_AESGCM_BLAKE2b", role);
    state.setPrologue(PROLOGUE, 0, PROLOGUE.length);
    return state;
  }
}
