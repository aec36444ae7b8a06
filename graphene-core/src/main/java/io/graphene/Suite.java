package io.graphene;

import io.graphene.internal.crypto.SuiteSpec;

/**
 * The algorithms of a session. The client picks one suite, and the instance accepts it or refuses;
 * nothing is negotiated. Every suite also uses X25519 and Blake2b.
 */
public interface Suite {
  /** ML-KEM-768, Ed25519 and AES-256-GCM. The key exchange is post-quantum. */
  Suite DEFAULT = SuiteSpec.DEFAULT;

  /** The paper's choices: MODP group 14, ECDSA P-256, AES-256-GCM, and Blake2b for bodies. */
  Suite PAPER = SuiteSpec.PAPER;

  /**
   * Two unrelated families of algorithms at once, elliptic and lattice. A session stays secure
   * while either holds. Both sides need an identity made for it, or for a more diverse suite.
   */
  Suite DIVERSE_2 = SuiteSpec.DIVERSE_2;

  /** {@link #DIVERSE_2} and a third family, on integers. Its cipher is slow. */
  Suite DIVERSE_3 = SuiteSpec.DIVERSE_3;

  /** {@link #DIVERSE_3} and a fourth family, on codes and hashes. All of it is slow. */
  Suite DIVERSE_4 = SuiteSpec.DIVERSE_4;

  /** Returns a custom suite. */
  static Suite of(KeyExchange keyExchange, Signing signing, Encryption encryption) {
    return SuiteSpec.custom(keyExchange, signing, encryption);
  }

  /**
   * Returns the suite with this name: {@code default}, {@code paper}, {@code diverse-2} to {@code
   * diverse-4}, or three algorithms such as {@code modp-15+rsa-3072+aes-128-gcm}.
   *
   * @throws IllegalArgumentException if there is none
   */
  static Suite parse(String name) {
    return SuiteSpec.parse(name);
  }

  /** Returns the name that {@link #parse} reads. */
  String name();

  /** A key exchange that runs beside X25519. */
  enum KeyExchange {
    ML_KEM_768,
    ECDHE_P256,
    ECDHE_P384,
    MODP_14,
    MODP_15,
    MODP_16,
    MODP_17,
    MODP_18,
    HQC_192
  }

  /** A signature algorithm. RSA is used with PSS padding, and SLH-DSA with SHAKE. */
  enum Signing {
    ED25519,
    ECDSA_P256,
    ECDSA_P384,
    RSA_2048,
    RSA_3072,
    RSA_4096,
    ML_DSA_65,
    SLH_DSA_128F
  }

  /** A cipher for records. */
  enum Encryption {
    AES_128_GCM,
    AES_192_GCM,
    AES_256_GCM,
    CHACHA20_POLY1305,
    CAMELLIA_256_EAX,
    SERPENT_256_CCM
  }
}
