package io.graphene.internal.crypto;

import io.graphene.Suite.Encryption;
import io.graphene.Suite.KeyExchange;
import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.SuiteSpec.Layer;
import java.util.List;

/** The four unrelated families of algorithms, of which a diverse suite takes the first few. */
public final class Families {
  private static final List<Layer> LAYERS =
      List.of(
          new Layer(Hash.BLAKE2B, Signing.ED25519, Encryption.AES_256_GCM, Hash.BLAKE2B),
          new Layer(Hash.SHA3_512, Signing.ML_DSA_65, Encryption.CHACHA20_POLY1305, Hash.SHA3_256),
          new Layer(Hash.SHA_512, Signing.RSA_3072, Encryption.CAMELLIA_256_EAX, Hash.SHA_512),
          new Layer(
              Hash.SKEIN_512, Signing.SLH_DSA_128F, Encryption.SERPENT_256_CCM, Hash.SKEIN_512));

  // The first family's exchange is the X25519 of the Noise envelope.
  private static final List<KeyExchange> LATER_EXCHANGES =
      List.of(KeyExchange.ML_KEM_768, KeyExchange.MODP_15, KeyExchange.HQC_192);

  private Families() {}

  /** Returns how diverse root keys are: the largest k for which they serve diverse-k, or else 1. */
  public static int count(List<VerifyingKey> keys) {
    return (int) Math.max(1, LAYERS.stream().takeWhile(layer -> hasKeyFor(layer, keys)).count());
  }

  /** Returns the suite of this many families, which for one is the default suite. */
  public static SuiteSpec suiteOf(int count) {
    return count == 1 ? SuiteSpec.DEFAULT : first(count);
  }

  static SuiteSpec first(int count) {
    return new SuiteSpec(LATER_EXCHANGES.subList(0, count - 1), LAYERS.subList(0, count));
  }

  static boolean hasKeyFor(Layer layer, List<VerifyingKey> keys) {
    return keys.stream()
        .map(VerifyingKey::algorithm)
        .anyMatch(held ->
            held == layer.signing()
                || (held == Signing.RSA_4096 && layer.signing() == Signing.RSA_3072));
  }
}
