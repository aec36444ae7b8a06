package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.generators.MLKEMKeyPairGenerator;
import org.bouncycastle.crypto.kems.MLKEMExtractor;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMKeyGenerationParameters;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPrivateKeyParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;

/** An ML-KEM-768 key pair (FIPS 203). The peer's value is a ciphertext. */
final class MlKemShare implements KeyShare {
  private static final MLKEMParameters PARAMETERS = MLKEMParameters.ml_kem_768;

  private final MLKEMPrivateKeyParameters key;
  private final byte[] publicValue;

  MlKemShare() {
    MLKEMKeyPairGenerator generator = new MLKEMKeyPairGenerator();
    generator.init(new MLKEMKeyGenerationParameters(Secret.random(), PARAMETERS));
    AsymmetricCipherKeyPair pair = generator.generateKeyPair();
    key = (MLKEMPrivateKeyParameters) pair.getPrivate();
    publicValue = ((MLKEMPublicKeyParameters) pair.getPublic()).getEncoded();
  }

  static KeyExchanges.Answer answer(byte[] offered) {
    try {
      SecretWithEncapsulation result =
          new MLKEMGenerator(Secret.random())
              .generateEncapsulated(new MLKEMPublicKeyParameters(PARAMETERS, offered));
      return new KeyExchanges.Answer(result.getEncapsulation(), new Secret(result.getSecret()));
    } catch (IllegalArgumentException e) {
      throw Reader.malformed("an ML-KEM key is not valid");
    }
  }

  @Override
  public byte[] publicValue() {
    return publicValue;
  }

  @Override
  public Secret agree(byte[] ciphertext) {
    MLKEMExtractor extractor = new MLKEMExtractor(key);
    if (ciphertext.length != extractor.getEncapsulationLength()) {
      throw Reader.malformed("an ML-KEM ciphertext has the wrong size");
    }
    return new Secret(extractor.extractSecret(ciphertext));
  }

  @Override
  public void close() {
    key.destroy();
  }
}
