package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Signing;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import org.bouncycastle.crypto.params.SLHDSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.SLHDSAPublicKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.crypto.util.PrivateKeyInfoFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;

/** A private signing key and its public half. It is safe for many threads. */
public final class SigningKey {
  private final PrivateKey key;
  private final VerifyingKey verifyingKey;

  // Kept, since loading a key costs more than signing with it.
  private final Signature signer;

  private SigningKey(PrivateKey key, VerifyingKey verifyingKey) throws GeneralSecurityException {
    this.signer = Schemes.signature(verifyingKey.algorithm());
    signer.initSign(key);
    this.key = key;
    this.verifyingKey = verifyingKey;
  }

  /** Makes a new key. */
  public static SigningKey generate(Signing signing) {
    try {
      KeyPair pair = Schemes.generate(signing);
      return new SigningKey(
          pair.getPrivate(), new VerifyingKey(signing, pair.getPublic().getEncoded()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Reads an unencrypted PKCS#8 key.
   *
   * @throws GrapheneException with {@link Reason#MALFORMED} if it is damaged, weak or unsupported
   */
  public static SigningKey decode(Secret pkcs8) {
    try {
      AsymmetricKeyParameter parsed = PrivateKeyFactory.createKey(pkcs8.expose());
      if (parsed instanceof MLDSAPrivateKeyParameters mlDsa) {
        // The seed is the one form that every provider reads.
        parsed = mlDsa.withPreferredFormat(MLDSAPrivateKeyParameters.SEED_ONLY);
      }
      VerifyingKey verifying =
          VerifyingKey.decode(
              SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(publicHalf(parsed))
                  .getEncoded());
      try (Secret plain =
          new Secret(PrivateKeyInfoFactory.createPrivateKeyInfo(parsed).getEncoded())) {
        return restore(plain, verifying);
      }
    } catch (GrapheneException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new GrapheneException(Reason.MALFORMED, "the private key is damaged", e);
    }
  }

  /** Loads what {@link #export} gave in this process, with none of {@link #decode}'s checks. */
  public static SigningKey restore(Secret exported, VerifyingKey publicHalf) {
    try {
      KeyFactory factory = Providers.keyFactory(publicHalf.algorithm());
      return new SigningKey(
          factory.generatePrivate(new PKCS8EncodedKeySpec(exported.expose())), publicHalf);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the key as unencrypted PKCS#8, to store. */
  public Secret export() {
    return new Secret(key.getEncoded());
  }

  /** Returns the public half. */
  public VerifyingKey verifyingKey() {
    return verifyingKey;
  }

  /** Returns the most bytes in a signature, if this key was {@linkplain #generate generated}. */
  public int signatureSize() {
    return Schemes.signatureSize(verifyingKey.algorithm());
  }

  /** Signs a message, which must begin with a label of its own. */
  public synchronized byte[] sign(byte[] message) {
    try {
      signer.update(message);
      return signer.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static AsymmetricKeyParameter publicHalf(AsymmetricKeyParameter key) {
    if (key instanceof Ed25519PrivateKeyParameters ed25519) {
      return ed25519.generatePublicKey();
    }
    if (key instanceof ECPrivateKeyParameters ec) {
      return new ECPublicKeyParameters(
          new FixedPointCombMultiplier().multiply(ec.getParameters().getG(), ec.getD()),
          ec.getParameters());
    }
    if (key instanceof RSAPrivateCrtKeyParameters rsa) {
      return new RSAKeyParameters(false, rsa.getModulus(), rsa.getPublicExponent());
    }
    if (key instanceof MLDSAPrivateKeyParameters mlDsa) {
      return mlDsa.getPublicKeyParameters();
    }
    if (key instanceof SLHDSAPrivateKeyParameters slhDsa) {
      return new SLHDSAPublicKeyParameters(slhDsa.getParameters(), slhDsa.getEncodedPublicKey());
    }
    throw VerifyingKey.unsupported();
  }
}
