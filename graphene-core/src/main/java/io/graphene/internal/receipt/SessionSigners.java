package io.graphene.internal.receipt;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.handshake.SignedDelegation;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.List;

/**
 * All that a session signs and verifies with. Loaded keys are large, so an idle session keeps only
 * the {@linkplain #pack packed} form.
 */
record SessionSigners(
    SignedDelegation own,
    SignedDelegation peer,
    List<SigningKey> temporaryKeys,
    List<Secret> saltKeys) {
  static SessionSigners of(Agreement agreement) {
    return new SessionSigners(
        agreement.own(), agreement.peer().proof(), agreement.temporaryKeys(), agreement.saltKeys());
  }

  /** Reads what {@link #pack} wrote. */
  static SessionSigners unpack(Secret packed, Agreement.Summary session) {
    Reader in = new Reader(packed.expose());
    SignedDelegation own = readDelegation(new Reader(in.slice()), session.own());
    SignedDelegation peer = readDelegation(new Reader(in.slice()), session.peer());
    List<SigningKey> keys = new ArrayList<>();
    for (VerifyingKey publicHalf : own.delegation().temporaryKeys()) {
      try (Secret exported = new Secret(in.bytes())) {
        keys.add(SigningKey.restore(exported, publicHalf));
      }
    }
    return new SessionSigners(
        own, peer, keys, keys.stream().map(key -> new Secret(in.bytes())).toList());
  }

  /** Returns it all as bytes, but for the key records, which the session holds anyway. */
  Secret pack() {
    List<Secret> parts = new ArrayList<>(List.of(write(own), write(peer)));
    temporaryKeys.forEach(key -> parts.add(key.export()));
    saltKeys.forEach(key -> parts.add(new Secret(key.expose().clone())));
    Secret packed = Secret.join(parts);
    parts.forEach(Secret::close);
    return packed;
  }

  private static Secret write(SignedDelegation proof) {
    Writer out = proof.delegation().write(new Writer(256)).bytes(proof.binding());
    return new Secret(out.list(proof.signatures(), Writer::bytes).toArray());
  }

  private static SignedDelegation readDelegation(Reader in, KeyRecord signer) {
    return new SignedDelegation(
        signer, Delegation.read(in), in.bytes(), in.list(Signatures.MAX_KEYS, Reader::bytes));
  }
}
