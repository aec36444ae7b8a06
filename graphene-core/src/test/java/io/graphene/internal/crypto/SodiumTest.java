package io.graphene.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphene.internal.wire.Slice;
import io.graphene.testing.Tools;
import java.util.Random;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SodiumTest {
  private final Random random = new Random(11);

  @BeforeAll
  static void load() {
    assumeTrue(Providers.nativeAllowed());
    if (!Sodium.isLoaded()) {
      Tools.missing("libsodium");
    }
  }

  @Test
  void itAgreesWithBouncyCastleAtEveryLengthAndPlace() {
    for (int keySize : new int[] {0, 1, 32, 64}) {
      for (int length = 0; length <= 400; length++) {
        assertAgrees(bytes(keySize), new Slice(bytes(length + 9), length % 9, length));
      }
      assertAgrees(bytes(keySize), Slice.of(bytes(65_537)));
    }
  }

  @Test
  void aKeyThatIsTooLongIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Sodium.blake2b(bytes(65), Slice.EMPTY));
  }

  @Test
  void nativeCodeIsNeverGivenBytesPastTheArray() {
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Sodium.blake2b(bytes(0), new Slice(bytes(8), 4, 5)));
  }

  private static void assertAgrees(byte[] key, Slice input) {
    Blake2bDigest digest = new Blake2bDigest(key);
    digest.update(input.array(), input.offset(), input.length());
    byte[] expected = new byte[digest.getDigestSize()];
    digest.doFinal(expected, 0);

    assertThat(Sodium.blake2b(key, input)).isEqualTo(expected);
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
