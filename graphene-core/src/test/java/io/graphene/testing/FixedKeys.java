package io.graphene.testing;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;

/** Keys that are the same in every run, so that a stored corpus goes on fitting them. */
public final class FixedKeys {
  private static final String ED25519_PKCS8 = "302e020100300506032b657004220420";

  private FixedKeys() {}

  public static List<SigningKey> root(int number) {
    return List.of(SigningKey.decode(secret(ED25519_PKCS8, number)));
  }

  public static X25519Key sealing(int number) {
    return X25519Key.of(secret("", number));
  }

  /** Returns a member that signs its own record. */
  public static FakeDirectory member(String name, int number) {
    List<SigningKey> keys = root(number);
    KeyRecord record =
        KeyRecord.issue(name, Role.MEMBER, Signatures.publicHalves(keys), Instant.EPOCH, keys);
    return new FakeDirectory(new Credentials(record, keys), sealing(number));
  }

  private static Secret secret(String prefix, int number) {
    return new Secret(HexFormat.of().parseHex(prefix + "%02x".formatted(number).repeat(32)));
  }
}
