package io.graphene.internal.handshake;

import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.KeyShare;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The client of a diverse handshake, written from the formulas in docs/protocol.md without {@link
 * Transcript} or {@link KeySchedule}. It erases nothing, so a test can hand its secrets to a thief.
 */
final class DocumentedClient {
  private static final List<Hash> HASHES =
      List.of(Hash.BLAKE2B, Hash.SHA3_512, Hash.SHA_512, Hash.SKEIN_512);

  final Message.Pub pub;
  final Payload.Offer offer;
  final SignedDelegation own;

  /** What each family's key exchange gave: Noise's two keys, then one secret each. */
  final List<List<byte[]>> exchanged = new ArrayList<>();

  private final World world;
  private final Proposal proposal;
  private final X25519Key ephemeral = X25519Key.generate();
  private final List<KeyShare> shares;
  private final List<SigningKey> temporaryKeys;
  private final NoiseNk noise;
  private final byte[][] transcript;

  DocumentedClient(World world, SuiteSpec suite, byte[] renewed) {
    this.world = world;
    proposal = new Proposal(World.SERVICE, suite, true);
    Credentials self = world.clientKeys.self();
    shares = suite.exchanges().stream().map(FreshKeys::share).toList();
    temporaryKeys = TemporaryKeys.of(self, proposal);
    offer =
        new Payload.Offer(
            suite, true, shares.stream().map(KeyShare::publicValue).toList(), List.of());
    byte[] sealingKey = world.instanceKeys.sealingSecret().publicValue();
    transcript = new byte[suite.layers().size()][0];
    absorb(Writer.labelled("graphene transcript").u8(1).number(1).bytes(sealingKey).bytes(renewed));
    said(ephemeral.publicValue(), self.record(), offer.encode());
    Party party = world.party(world.clientKeys, () -> Duration.ZERO);
    own =
        SignedDelegation.sign(
            self, party.delegate(false, self, World.SERVICE, temporaryKeys), sideBySide());
    signed(own);
    noise = NoiseNk.forSealingKey(1, sealingKey);
    noise.mix(ephemeral.publicValue(), ephemeral.agree(sealingKey));
    Payload payload = new Payload(offer.encode(), own.delegation(), own.signatures());
    pub = new Message.Pub(1, noise.seal(payload.write(new Writer()).toArray()));
  }

  Agreement finish(Message.Ack ack) {
    byte[] theirs = NoiseNk.ephemeralOf(ack.answer());
    noise.mix(theirs, ephemeral.agree(theirs));
    Reader in = new Reader(noise.open(ack.answer()));
    in.flag();
    Payload payload = in.whole(Payload::read);
    KeyRecord record = world.instanceKeys.self().record();
    said(theirs, record, payload.fields());
    SignedDelegation proof =
        new SignedDelegation(record, payload.delegation(), sideBySide(), payload.signatures());
    VerifiedPeer peer =
        VerifiedPeer.verify(
            proof, own.delegation(), proposal.suite(), true, own.delegation().time());
    signed(proof);
    Payload.Acceptance acceptance = new Reader(payload.fields()).whole(Payload.Acceptance::read);
    exchanged.add(noise.split().stream().map(Secret::expose).toList());
    for (int i = 0; i < shares.size(); i++) {
      exchanged.add(List.of(shares.get(i).agree(acceptance.shares().get(i)).expose()));
    }
    List<Secret> secrets = IntStream.range(0, transcript.length).mapToObj(this::secretOf).toList();
    return new Agreement(
        proposal,
        acceptance.terms(),
        sideBySide(),
        own,
        temporaryKeys,
        peer,
        secrets.stream().map(secret -> secret.part(0, 32)).toList(),
        secrets.stream().map(secret -> secret.part(32, 32)).toList());
  }

  /** Returns a layer's first chain and its salt key. */
  Secret secretOf(int layer) {
    Writer input = new Writer();
    for (int family = 0; family < transcript.length; family++) {
      Writer secret = new Writer();
      exchanged.get(family).forEach(secret::bytes);
      Secret stretched = hkdf(family, secret, "graphene family", 32 * transcript.length);
      input.bytes(stretched.part(32 * layer, 32).expose());
    }
    return hkdf(layer, input, "graphene session", 64);
  }

  private Secret hkdf(int family, Writer input, String label, int length) {
    byte[] info = Writer.labelled(label).number(family).toArray();
    return HASHES.get(family).hkdf(sideBySide(), new Secret(input.toArray()), info, length);
  }

  private void said(byte[] e, KeyRecord signer, byte[] fields) {
    Writer entry = Writer.labelled("graphene said").bytes(e).text(signer.name()).u8(1);
    absorb(entry.list(signer.keys(), (out, key) -> out.bytes(key.encoded())).bytes(fields));
  }

  private void signed(SignedDelegation proof) {
    Writer entry = proof.delegation().write(Writer.labelled("graphene signed"));
    absorb(entry.list(proof.signatures(), Writer::bytes));
  }

  private void absorb(Writer entry) {
    Arrays.setAll(
        transcript,
        i -> HASHES.get(i).digest(new Writer().bytes(transcript[i]).raw(entry.view()).view()));
  }

  private byte[] sideBySide() {
    return org.bouncycastle.util.Arrays.concatenate(transcript);
  }
}
