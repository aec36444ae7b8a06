package io.graphene.internal.trust;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import java.time.Instant;
import java.util.List;

/** An identity with no key server: it signs its own record, and makes its own sealing key. */
public record PinnedIdentity(Credentials credentials, X25519Key sealingSecret) implements Identity {
  static final long EPOCH = 1;

  /** See {@link Identity#generate}. */
  public static PinnedIdentity generate(String name) {
    List<SigningKey> keys = List.of(SigningKey.generate(Suite.Signing.ED25519));
    KeyRecord record =
        KeyRecord.issue(
            Names.parse(name), Role.MEMBER, Signatures.publicHalves(keys), Instant.now(), keys);
    return new PinnedIdentity(new Credentials(record, keys), X25519Key.generate());
  }

  @Override
  public String name() {
    return credentials.record().name();
  }

  @Override
  public String keyId() {
    return credentials.record().id().toString();
  }
}
