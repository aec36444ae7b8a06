package io.graphene.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.generators.MLKEMKeyPairGenerator;
import org.bouncycastle.crypto.kems.MLKEMExtractor;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMKeyGenerationParameters;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPrivateKeyParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;
import org.junit.jupiter.api.Test;

/** Checks both roles against Bouncy Castle, as a peer with another library would meet them. */
class MlKemShareTest {
  private static final MLKEMParameters PARAMETERS = MLKEMParameters.ml_kem_768;

  @Test
  void anotherLibraryCanAnswerAShare() {
    try (MlKemShare share = new MlKemShare()) {
      SecretWithEncapsulation answer =
          new MLKEMGenerator(Secret.random())
              .generateEncapsulated(new MLKEMPublicKeyParameters(PARAMETERS, share.publicValue()));

      assertThat(share.agree(answer.getEncapsulation()).expose()).isEqualTo(answer.getSecret());
    }
  }

  @Test
  void anotherLibraryCanReadAnAnswer() {
    MLKEMKeyPairGenerator generator = new MLKEMKeyPairGenerator();
    generator.init(new MLKEMKeyGenerationParameters(Secret.random(), PARAMETERS));
    AsymmetricCipherKeyPair pair = generator.generateKeyPair();

    KeyExchanges.Answer answer =
        MlKemShare.answer(((MLKEMPublicKeyParameters) pair.getPublic()).getEncoded());

    MLKEMExtractor extractor = new MLKEMExtractor((MLKEMPrivateKeyParameters) pair.getPrivate());
    assertThat(extractor.extractSecret(answer.publicValue())).isEqualTo(answer.secret().expose());
  }
}
