package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import java.math.BigInteger;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.agreement.DHBasicAgreement;
import org.bouncycastle.crypto.generators.DHBasicKeyPairGenerator;
import org.bouncycastle.crypto.params.DHKeyGenerationParameters;
import org.bouncycastle.crypto.params.DHParameters;
import org.bouncycastle.crypto.params.DHPrivateKeyParameters;
import org.bouncycastle.crypto.params.DHPublicKeyParameters;
import org.bouncycastle.util.BigIntegers;

/** An ephemeral key pair in an RFC 3526 group. Values are padded to the size of the prime. */
final class ModpShare implements KeyShare {
  private final DHParameters group;
  private final AsymmetricCipherKeyPair pair;

  ModpShare(DHParameters group) {
    DHBasicKeyPairGenerator generator = new DHBasicKeyPairGenerator();
    generator.init(new DHKeyGenerationParameters(Secret.random(), group));
    this.group = group;
    this.pair = generator.generateKeyPair();
  }

  @Override
  public byte[] publicValue() {
    return BigIntegers.asUnsignedByteArray(
        size(), ((DHPublicKeyParameters) pair.getPublic()).getY());
  }

  @Override
  public Secret agree(byte[] peerValue) {
    if (peerValue.length != size()) {
      throw Reader.malformed("a MODP value has the wrong size");
    }
    DHBasicAgreement agreement = new DHBasicAgreement();
    agreement.init(pair.getPrivate());
    try {
      // The constructor checks that the value lies in the subgroup of prime order.
      DHPublicKeyParameters peer = new DHPublicKeyParameters(new BigInteger(1, peerValue), group);
      return new Secret(
          BigIntegers.asUnsignedByteArray(size(), agreement.calculateAgreement(peer)));
    } catch (IllegalArgumentException e) {
      throw Reader.malformed("a MODP value is outside its group");
    }
  }

  @Override
  public void close() {
    ((DHPrivateKeyParameters) pair.getPrivate()).destroy();
  }

  private int size() {
    return BigIntegers.getUnsignedByteLength(group.getP());
  }
}
