package io.graphene.internal.crypto;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.wire.Reader;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import javax.crypto.KeyAgreement;
import javax.crypto.interfaces.DHPublicKey;
import javax.crypto.spec.DHParameterSpec;
import javax.crypto.spec.DHPublicKeySpec;
import org.bouncycastle.crypto.params.DHParameters;
import org.bouncycastle.crypto.params.DHPublicKeyParameters;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;

/**
 * An ephemeral key pair in an RFC 3526 group. Values are padded to the size of the prime. The JDK
 * does the arithmetic, as it does for TLS; Bouncy Castle's is meant for long-lived keys, and blinds
 * the exponent to ten times its length.
 */
final class ModpShare implements KeyShare {
  private static final String ALGORITHM = "DiffieHellman";
  private static final int MIN_EXPONENT_BITS = 256;

  private final DHParameters group;
  private final byte[] publicValue;
  private volatile @Nullable PrivateKey key;

  ModpShare(DHParameters group) {
    this.group = group;
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM, Providers.JDK_CIPHERS);
      int bits = Math.max(MIN_EXPONENT_BITS, group.getL());
      generator.initialize(new DHParameterSpec(group.getP(), group.getG(), bits));
      KeyPair pair = generator.generateKeyPair();
      key = pair.getPrivate();
      publicValue =
          BigIntegers.asUnsignedByteArray(size(), ((DHPublicKey) pair.getPublic()).getY());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public byte[] publicValue() {
    return publicValue;
  }

  @Override
  public Secret agree(byte[] peerValue) {
    DHPublicKeySpec peer = new DHPublicKeySpec(validate(peerValue), group.getP(), group.getG());
    try {
      KeyAgreement agreement = KeyAgreement.getInstance(ALGORITHM, Providers.JDK_CIPHERS);
      agreement.init(requireNonNull(key, "this share was erased"));
      agreement.doPhase(
          KeyFactory.getInstance(ALGORITHM, Providers.JDK_CIPHERS).generatePublic(peer), true);
      return new Secret(agreement.generateSecret());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    // A BigInteger cannot be overwritten.
    key = null;
  }

  private BigInteger validate(byte[] peerValue) {
    if (peerValue.length != size()) {
      throw Reader.malformed("a MODP value has the wrong size");
    }
    try {
      // The constructor checks that the value lies in the subgroup of prime order.
      return new DHPublicKeyParameters(new BigInteger(1, peerValue), group).getY();
    } catch (IllegalArgumentException e) {
      throw Reader.malformed("a MODP value is outside its group");
    }
  }

  private int size() {
    return BigIntegers.getUnsignedByteLength(group.getP());
  }
}
