package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.KeyExchange;
import org.bouncycastle.crypto.agreement.DHStandardGroups;

/** Every key exchange in one shape: the client offers a share, and the instance answers it. */
public final class KeyExchanges {

  private KeyExchanges() {}

  /** The instance's public value, and the secret that the client will derive from it. */
  public record Answer(byte[] publicValue, Secret secret) {}

  /** Makes a new share. */
  static KeyShare generate(KeyExchange exchange) {
    return switch (exchange) {
      case ML_KEM_768 -> new MlKemShare();
      case ECDHE_P256 -> new EcdhShare("P-256");
      case ECDHE_P384 -> new EcdhShare("P-384");
      case MODP_14 -> new ModpShare(DHStandardGroups.rfc3526_2048);
      case MODP_15 -> new ModpShare(DHStandardGroups.rfc3526_3072);
      case MODP_16 -> new ModpShare(DHStandardGroups.rfc3526_4096);
      case MODP_17 -> new ModpShare(DHStandardGroups.rfc3526_6144);
      case MODP_18 -> new ModpShare(DHStandardGroups.rfc3526_8192);
      case HQC_192 -> new HqcShare();
    };
  }

  /**
   * Answers a client's share.
   *
   * @throws GrapheneException with {@link Reason#MALFORMED} if it is not valid
   */
  public static Answer answer(KeyExchange exchange, byte[] offered) {
    if (exchange == KeyExchange.ML_KEM_768) {
      return MlKemShare.answer(offered);
    }
    if (exchange == KeyExchange.HQC_192) {
      return HqcShare.answer(offered);
    }
    try (KeyShare own = FreshKeys.share(exchange)) {
      return new Answer(own.publicValue(), own.agree(offered));
    }
  }
}
