package io.graphene.internal.crypto;

import io.graphene.Suite.Signing;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;

/** The JCA names and parameters of each signature algorithm. */
final class Schemes {
  private Schemes() {}

  static String keyType(Signing signing) {
    return switch (signing) {
      case ED25519 -> "Ed25519";
      case ECDSA_P256, ECDSA_P384 -> "EC";
      case RSA_2048, RSA_3072, RSA_4096 -> "RSA";
      case ML_DSA_65 -> "ML-DSA-65";
      case SLH_DSA_128F -> "SLH-DSA-SHAKE-128F";
    };
  }

  /** Returns the most bytes in a signature by a key that {@link #generate} makes. */
  static int signatureSize(Signing signing) {
    return switch (signing) {
      case ED25519 -> 64;
      case ECDSA_P256 -> 72;
      case ECDSA_P384 -> 104;
      case RSA_2048 -> 256;
      case RSA_3072 -> 384;
      case RSA_4096 -> 512;
      case ML_DSA_65 -> 3309;
      case SLH_DSA_128F -> 17_088;
    };
  }

  static KeyPair generate(Signing signing) throws GeneralSecurityException {
    KeyPairGenerator generator = Providers.keyPairGenerator(signing);
    switch (signing) {
      case ED25519, ML_DSA_65, SLH_DSA_128F -> {}
      case ECDSA_P256 -> generator.initialize(new ECGenParameterSpec("secp256r1"));
      case ECDSA_P384 -> generator.initialize(new ECGenParameterSpec("secp384r1"));
      case RSA_2048 -> generator.initialize(2048);
      case RSA_3072 -> generator.initialize(3072);
      case RSA_4096 -> generator.initialize(4096);
    }
    return generator.generateKeyPair();
  }

  static Signature signature(Signing signing) throws GeneralSecurityException {
    Provider provider = Providers.forSignatures(signing);
    return switch (signing) {
      case ED25519, ML_DSA_65, SLH_DSA_128F -> Signature.getInstance(keyType(signing), provider);
      case ECDSA_P256 -> Signature.getInstance("SHA256withECDSA", provider);
      case ECDSA_P384 -> Signature.getInstance("SHA384withECDSA", provider);
      case RSA_2048, RSA_3072, RSA_4096 -> {
        Signature pss = Signature.getInstance("RSASSA-PSS", provider);
        pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        yield pss;
      }
    };
  }
}
