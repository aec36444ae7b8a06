package io.graphene.internal.trust;

import io.graphene.Suite;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import java.util.List;

/** A member's own key record, and the private keys that go with it. */
public record Credentials(KeyRecord record, List<SigningKey> keys) {
  /** Makes the root keys for a suite. */
  public static List<SigningKey> generateKeys(Suite suite) {
    return ((SuiteSpec) suite).rootKeys().stream().map(SigningKey::generate).toList();
  }

  /** Returns the credentials of a caller that has yet to enrol these keys. */
  public static Credentials newcomer(List<SigningKey> keys) {
    return new Credentials(KeyRecord.newcomer(Signatures.publicHalves(keys)), keys);
  }

  /** Makes new root keys with the algorithms of these. */
  public List<SigningKey> generateSimilarKeys() {
    return record.keys().stream().map(key -> SigningKey.generate(key.algorithm())).toList();
  }
}
