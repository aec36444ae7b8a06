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

  /** Returns a custom suite. */
  static Suite of(KeyExchange keyExchange, Signing signing, Encryption encryption) {
    return SuiteSpec.custom(keyExchange, signing, encryption);
  }

  /**
   * Returns the suite with this name: {@code default}, {@code paper}, or three algorithms such as
   * {@code modp-15+rsa-3072+aes-128-gcm}.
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
    MODP_18
  }

  /** A signature algorithm. RSA is used with PSS padding. */
  enum Signing {
    ED25519,
    ECDSA_P256,
    ECDSA_P384,
    RSA_2048,
    RSA_3072,
    RSA_4096
  }

  /** A cipher for records. */
  enum Encryption {
    AES_128_GCM,
    AES_192_GCM,
    AES_256_GCM
  }
}
