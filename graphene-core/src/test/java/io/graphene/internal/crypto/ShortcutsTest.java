package io.graphene.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Encryption;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The faster ways to use a primitive give the same bytes as the plain ones. */
class ShortcutsTest {
  private final Random random = new Random(7);

  @ParameterizedTest
  @EnumSource
  void aPrfWithItsPrefixDoneIsThePrfOfTheWhole(Hash hash) {
    Secret key = new Secret(bytes(32));
    for (int prefixSize : new int[] {0, 15, 128, 129}) {
      byte[] prefix = bytes(prefixSize);
      Function<Writer, Secret> begun = hash.prfAfter(key, prefix);
      for (int restSize : new int[] {0, 1, 113, 300}) {
        byte[] rest = bytes(restSize);
        assertThat(begun.apply(new Writer().raw(rest)).expose())
            .isEqualTo(hash.prf(key, new Writer().raw(prefix).raw(rest)).expose());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AES_128_GCM", "AES_192_GCM", "AES_256_GCM"})
  void aesGivesTheSameAtEverySizeWhicheverLibraryRunsIt(Encryption aes) {
    Secret key = new Secret(bytes(32));
    Aead fastest = new Aead(aes, key);
    Aead jdk = new Aead(aes, key, true);
    for (int size : new int[] {0, 4079, 4080, 4095, 4096, 65_536}) {
      byte[] text = bytes(size);
      byte[] header = bytes(4);
      byte[] room = new byte[size + 64];
      byte[] sealed = fastest.seal(size, header, Slice.of(text), room, 4).copy();
      assertThat(jdk.open(size, header, Slice.of(sealed), room).copy()).isEqualTo(text);
      sealed[0] ^= 1;
      assertThatThrownBy(() -> fastest.open(size, header, Slice.of(sealed), room))
          .isInstanceOfSatisfying(
              GrapheneException.class, e -> assertThat(e.reason()).isEqualTo(Reason.TAMPERED));
      sealed[0] ^= 1;
      assertThat(fastest.open(size, header, Slice.of(sealed), room).copy()).isEqualTo(text);
    }
  }

  @Test
  void blake2bGivesTheSameBeforeAndAfterLibsodiumTakesOver() {
    Secret key = new Secret(bytes(32));
    byte[] text = bytes(1000);
    Function<Writer, Secret> begun = Hash.BLAKE2B.prfAfter(key, Arrays.copyOf(text, 15));
    Slice rest = Slice.of(text).from(15);
    byte[] plain = finish(new Blake2bDigest(), text);
    byte[] keyed = finish(new Blake2bDigest(key.expose()), text);
    for (int round = 0; round < 2; round++) {
      assertThat(Hash.BLAKE2B.digest(Slice.of(text))).isEqualTo(plain);
      assertThat(Hash.BLAKE2B.prf(key, new Writer().raw(text)).expose()).isEqualTo(keyed);
      assertThat(begun.apply(new Writer().raw(rest)).expose()).isEqualTo(keyed);
      await()
          .until(() -> Hash.BLAKE2B.usesSodium(Slice.of(new byte[1 << 20])) == Sodium.isLoaded());
    }
  }

  private static byte[] finish(Blake2bDigest digest, byte[] text) {
    byte[] output = new byte[digest.getDigestSize()];
    digest.update(text, 0, text.length);
    digest.doFinal(output, 0);
    return output;
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
