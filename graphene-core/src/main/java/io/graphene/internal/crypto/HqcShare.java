package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.pqc.crypto.hqc.HQCKEMExtractor;
import org.bouncycastle.pqc.crypto.hqc.HQCKEMGenerator;
import org.bouncycastle.pqc.crypto.hqc.HQCKeyGenerationParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCKeyPairGenerator;
import org.bouncycastle.pqc.crypto.hqc.HQCParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCPrivateKeyParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCPublicKeyParameters;

/** An HQC-192 key pair. The peer's value is a ciphertext. */
final class HqcShare implements KeyShare {
  private static final HQCParameters PARAMETERS = HQCParameters.hqc192;

  private final Secret key;
  private final byte[] publicValue;

  HqcShare() {
    HQCKeyPairGenerator generator = new HQCKeyPairGenerator();
    generator.init(new HQCKeyGenerationParameters(Secret.random(), PARAMETERS));
    AsymmetricCipherKeyPair pair = generator.generateKeyPair();
    key = new Secret(((HQCPrivateKeyParameters) pair.getPrivate()).getPrivateKey());
    publicValue = ((HQCPublicKeyParameters) pair.getPublic()).getEncoded();
  }

  static KeyExchanges.Answer answer(byte[] offered) {
    try {
      SecretWithEncapsulation result =
          new HQCKEMGenerator(Secret.random())
              .generateEncapsulated(new HQCPublicKeyParameters(PARAMETERS, offered));
      return new KeyExchanges.Answer(result.getEncapsulation(), new Secret(result.getSecret()));
    } catch (IllegalArgumentException e) {
      throw Reader.malformed("an HQC key is not valid");
    }
  }

  @Override
  public byte[] publicValue() {
    return publicValue;
  }

  @Override
  public Secret agree(byte[] ciphertext) {
    if (ciphertext.length != PARAMETERS.getEncapsulationLength()) {
      throw Reader.malformed("an HQC ciphertext has the wrong size");
    }
    return new Secret(
        new HQCKEMExtractor(new HQCPrivateKeyParameters(PARAMETERS, key.expose()))
            .extractSecret(ciphertext));
  }

  @Override
  public void close() {
    key.close();
  }
}
