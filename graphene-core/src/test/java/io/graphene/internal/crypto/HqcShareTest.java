package io.graphene.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.wire.Slice;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.prng.FixedSecureRandom;
import org.bouncycastle.pqc.crypto.hqc.HQCKEMGenerator;
import org.bouncycastle.pqc.crypto.hqc.HQCKeyGenerationParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCKeyPairGenerator;
import org.bouncycastle.pqc.crypto.hqc.HQCParameters;
import org.junit.jupiter.api.Test;

class HqcShareTest {
  /** HQC has changed between releases of Bouncy Castle, and each change splits a fleet in two. */
  @Test
  void theLibrarysHqcIsStillTheOneOnTheWire() {
    SecureRandom zeros = new FixedSecureRandom(new byte[1024]);
    HQCKeyPairGenerator generator = new HQCKeyPairGenerator();
    generator.init(new HQCKeyGenerationParameters(zeros, HQCParameters.hqc192));

    SecretWithEncapsulation answer =
        new HQCKEMGenerator(zeros).generateEncapsulated(generator.generateKeyPair().getPublic());

    assertThat(hex(Hash.BLAKE2B.shortDigest(Slice.of(answer.getEncapsulation()))))
        .isEqualTo("106687cfbbe5341177aeba1cbc4dff211369c2eeed8e7cf93e2fa846ffcefbf2");
    assertThat(hex(answer.getSecret()))
        .isEqualTo("1c22c3f7d3c5c8b8044b756cdd43df9c692d3b85f8ace3827f55e025628c5403");
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
