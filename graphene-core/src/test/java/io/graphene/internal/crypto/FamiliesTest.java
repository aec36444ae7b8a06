package io.graphene.internal.crypto;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Suite.Encryption;
import io.graphene.Suite.KeyExchange;
import io.graphene.Suite.Signing;
import io.graphene.internal.wire.Slice;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The build runs this twice, on native code and in pure Java, so that the two give one verdict. */
class FamiliesTest {
  private static final Provider BOUNCY = new BouncyCastleProvider();
  private static final byte[] MESSAGE = {1, 2, 3};

  @ParameterizedTest
  @CsvSource({
    "BLAKE2B, 786a02f742015903",
    "SHA3_512, a69f73cca23a9ac5",
    "SHA3_256, a7ffc6f8bf1ed766",
    "SHA_512, cf83e1357eefb8bd",
    "SKEIN_512, bc5b4c50925519c2"
  })
  void eachHashGivesItsPublishedDigestOfNothing(Hash hash, String start) {
    assertThat(HexFormat.of().formatHex(hash.digest(Slice.EMPTY))).startsWith(start);
  }

  @ParameterizedTest
  @CsvSource({
    "AES_256_GCM, AES, AES/GCM/NoPadding",
    "CHACHA20_POLY1305, ChaCha20, ChaCha20-Poly1305",
    "CAMELLIA_256_EAX, Camellia, Camellia/EAX/NoPadding",
    "SERPENT_256_CCM, Serpent, Serpent/CCM/NoPadding"
  })
  void eachCipherIsTheOneThatItIsNamedAfter(Encryption encryption, String keyType, String name)
      throws GeneralSecurityException {
    byte[] key = Secret.randomBytes(32);
    byte[] iv = HexFormat.of().parseHex("000000000000000000000107");
    for (int length : new int[] {0, 1, 16, 65_536}) {
      byte[] text = Secret.randomBytes(length);
      Cipher named = Cipher.getInstance(name, BOUNCY);
      named.init(
          Cipher.ENCRYPT_MODE,
          new SecretKeySpec(key, keyType),
          keyType.equals("ChaCha20") ? new IvParameterSpec(iv) : new GCMParameterSpec(128, iv));
      named.updateAAD(MESSAGE);
      byte[] expected = named.doFinal(text);
      Aead aead = new Aead(encryption, new Secret(key));
      byte[] out = new byte[length + 32];

      assertThat(aead.seal(0x107, MESSAGE, Slice.of(text), out, 5).copy()).isEqualTo(expected);
      assertThat(aead.open(0x107, MESSAGE, Slice.of(expected), out).copy()).isEqualTo(text);
      key[0]++;
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachCipherRefusesAnyChangeAndWorksOnAfterwards(Encryption encryption) {
    Aead aead = new Aead(encryption, new Secret(Secret.randomBytes(32)));
    byte[] out = new byte[64];
    byte[] sealed = aead.seal(1, MESSAGE, Slice.of(MESSAGE), out, 0).copy();

    for (int i = 0; i < sealed.length; i++) {
      Slice cut = new Slice(sealed, 0, i);
      for (Slice bad : List.of(Slice.of(flipped(sealed, i)), cut)) {
        assertThat(reasonOf(() -> aead.open(1, MESSAGE, bad, out))).isEqualTo(Reason.TAMPERED);
      }
    }
    assertThat(reasonOf(() -> aead.open(2, MESSAGE, Slice.of(sealed), out)))
        .isEqualTo(Reason.TAMPERED);
    assertThat(reasonOf(() -> aead.open(1, new byte[3], Slice.of(sealed), out)))
        .isEqualTo(Reason.TAMPERED);
    assertThat(aead.open(1, MESSAGE, Slice.of(sealed), out).copy()).isEqualTo(MESSAGE);
  }

  @ParameterizedTest
  @CsvSource({"ML_DSA_65, ML-DSA-65", "SLH_DSA_128F, SLH-DSA-SHAKE-128F"})
  void keysAndSignaturesPassBetweenProviders(Signing signing, String name) throws Exception {
    KeyPair theirs = KeyPairGenerator.getInstance(name, BOUNCY).generateKeyPair();
    SigningKey imported = SigningKey.decode(new Secret(theirs.getPrivate().getEncoded()));
    Signature other = Signature.getInstance(name, BOUNCY);
    other.initSign(theirs.getPrivate());
    other.update(MESSAGE);

    assertThat(imported.verifyingKey().encoded()).isEqualTo(theirs.getPublic().getEncoded());
    assertThat(imported.verifyingKey().verifies(MESSAGE, other.sign())).isTrue();

    SigningKey ours = SigningKey.generate(signing);
    X509EncodedKeySpec spec = new X509EncodedKeySpec(ours.verifyingKey().encoded());
    other.initVerify(KeyFactory.getInstance(name, BOUNCY).generatePublic(spec));
    other.update(MESSAGE);

    assertThat(other.verify(SigningKey.decode(ours.export()).sign(MESSAGE))).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = {"ML_DSA_65", "SLH_DSA_128F"})
  void aSignatureHasOneFormOnly(Signing signing) {
    SigningKey made = SigningKey.generate(signing);
    byte[] encoded = made.verifyingKey().encoded();
    VerifyingKey key = VerifyingKey.decode(encoded);
    byte[] signature = made.sign(MESSAGE);
    int size = signature.length;

    assertThat(size).isEqualTo(made.signatureSize());
    for (int length : new int[] {0, size - 1, size + 1}) {
      assertThat(key.verifies(MESSAGE, Arrays.copyOf(signature, length))).isFalse();
    }
    // ML-DSA's last 61 bytes are hints and padding, which a lax parser would let vary.
    for (int i = size - 61; i < size; i++) {
      assertThat(key.verifies(MESSAGE, flipped(signature, i))).isFalse();
    }
    new Random(1)
        .ints(20, 0, size)
        .forEach(i -> assertThat(key.verifies(MESSAGE, flipped(signature, i))).isFalse());
    assertThat(key.verifies(MESSAGE, signature)).isTrue();
    for (int length : new int[] {encoded.length - 1, encoded.length + 1}) {
      assertThat(reasonOf(() -> VerifyingKey.decode(Arrays.copyOf(encoded, length))))
          .isEqualTo(Reason.MALFORMED);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ML_KEM_768", "MODP_15", "HQC_192"})
  void oneShareTakesAnswersOnManyThreadsAtOnce(KeyExchange exchange) {
    KeyShare share = KeyExchanges.generate(exchange);

    IntStream.range(0, 12)
        .parallel()
        .mapToObj(i -> KeyExchanges.answer(exchange, share.publicValue()))
        .forEach(answer ->
            assertThat(share.agree(answer.publicValue()).expose())
                .isEqualTo(answer.secret().expose()));
  }

  @Test
  void keysAreAsDiverseAsTheLeadingFamiliesThatTheyCover() {
    assertThat(count(Signing.ECDSA_P256)).isEqualTo(1);
    assertThat(count(Signing.ED25519, Signing.ED25519)).isEqualTo(1);
    assertThat(count(Signing.ECDSA_P256, Signing.ML_DSA_65)).isEqualTo(1);
    assertThat(count(Signing.ML_DSA_65, Signing.ED25519)).isEqualTo(2);
    assertThat(count(Signing.ED25519, Signing.ML_DSA_65, Signing.RSA_2048, Signing.SLH_DSA_128F))
        .isEqualTo(2);
    assertThat(count(Signing.ED25519, Signing.ML_DSA_65, Signing.RSA_4096, Signing.SLH_DSA_128F))
        .isEqualTo(4);
  }

  private static int count(Signing... algorithms) {
    return Families.count(Stream.of(algorithms).map(a -> new VerifyingKey(a, MESSAGE)).toList());
  }

  private static byte[] flipped(byte[] bytes, int index) {
    byte[] copy = bytes.clone();
    copy[index] ^= 1;
    return copy;
  }
}
