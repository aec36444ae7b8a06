package io.graphene.internal.crypto;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Suite.KeyExchange;
import io.graphene.Suite.Signing;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.math.BigInteger;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.agreement.DHStandardGroups;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The build runs this twice, on native code and in pure Java, so that the two give one verdict. */
class KeysTest {
  private static final byte[] MESSAGE = "message".getBytes(UTF_8);

  @ParameterizedTest
  @EnumSource
  void bothSidesOfAnExchangeGetOneSecretAndBadValuesAreRefused(KeyExchange exchange) {
    KeyShare share = KeyExchanges.generate(exchange);
    KeyExchanges.Answer answer = KeyExchanges.answer(exchange, share.publicValue());
    // Any bytes of the right length are an HQC key, so that one is a byte too long.
    int extra = exchange == KeyExchange.HQC_192 ? 1 : 0;
    byte[] allOnes = new byte[share.publicValue().length + extra];
    Arrays.fill(allOnes, 1, allOnes.length, (byte) 0xff);
    allOnes[0] = exchange.name().startsWith("ECDHE") ? 4 : (byte) 0xff;

    assertThat(share.agree(answer.publicValue()).expose()).isEqualTo(answer.secret().expose());
    for (byte[] bad : List.of(new byte[0], new byte[1], allOnes)) {
      assertThat(reasonOf(() -> KeyExchanges.answer(exchange, bad))).isEqualTo(Reason.MALFORMED);
      assertThat(reasonOf(() -> share.agree(bad))).isEqualTo(Reason.MALFORMED);
    }
  }

  @Test
  void modpValuesOutsideThePrimeOrderSubgroupAreRefused() {
    BigInteger p = DHStandardGroups.rfc3526_2048.getP();
    for (BigInteger bad :
        List.of(
            BigInteger.ZERO,
            BigInteger.ONE,
            p.subtract(BigInteger.ONE),
            p.subtract(BigInteger.TWO))) {
      byte[] value = BigIntegers.asUnsignedByteArray(256, bad);
      assertThat(reasonOf(() -> KeyExchanges.answer(KeyExchange.MODP_14, value)))
          .isEqualTo(Reason.MALFORMED);
    }
  }

  @Test
  void aModpSecretKeepsItsLeadingZeros() {
    KeyShare share = KeyExchanges.generate(KeyExchange.MODP_14);
    byte[] secret;
    int power = 1;
    do {
      // Powers of the generator, 2, lie in the group.
      secret =
          share
              .agree(
                  BigIntegers.asUnsignedByteArray(
                      256,
                      BigInteger.TWO.modPow(
                          BigInteger.valueOf(++power), DHStandardGroups.rfc3526_2048.getP())))
              .expose();
      assertThat(secret).hasSize(256);
    } while (secret[0] != 0);
  }

  @Test
  void x25519AgreesAndRefusesPointsOfSmallOrder() {
    X25519Key one = X25519Key.generate();
    X25519Key other = X25519Key.of(X25519Key.generate().export());
    byte[] orderFour = new byte[32];
    orderFour[0] = 1;

    assertThat(one.agree(other.publicValue()).expose())
        .isEqualTo(other.agree(one.publicValue()).expose());
    for (byte[] bad : List.of(new byte[32], orderFour, new byte[31])) {
      assertThat(reasonOf(() -> one.agree(bad))).isEqualTo(Reason.MALFORMED);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ED25519", "ECDSA_P256", "ECDSA_P384", "RSA_2048"})
  void aStoredKeySignsWhatItsPublicHalfVerifiesAndNothingElse(Signing signing) {
    SigningKey made = SigningKey.generate(signing);
    VerifyingKey key = VerifyingKey.decode(made.verifyingKey().encoded());
    byte[] signature = SigningKey.decode(made.export()).sign(MESSAGE);

    assertThat(key.algorithm()).isEqualTo(signing);
    assertThat(key.verifies(new byte[1], signature)).isFalse();
    assertThat(key.verifies(MESSAGE, new byte[0])).isFalse();
    assertThat(key.verifies(MESSAGE, Arrays.copyOf(signature, signature.length + 1))).isFalse();
    assertThat(key.verifies(MESSAGE, signature)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "ED25519, Ed25519, Ed25519",
    "ECDSA_P256, EC, SHA256withECDSA",
    "ECDSA_P384, EC, SHA384withECDSA"
  })
  void theJdkVerifiesOurSignatures(Signing signing, String keyType, String algorithm)
      throws Exception {
    SigningKey key = SigningKey.generate(signing);
    Signature jdk = Signature.getInstance(algorithm);
    jdk.initVerify(
        KeyFactory.getInstance(keyType)
            .generatePublic(new X509EncodedKeySpec(key.verifyingKey().encoded())));
    jdk.update(MESSAGE);

    assertThat(jdk.verify(key.sign(MESSAGE))).isTrue();
  }

  @Test
  void aSignatureInAnotherEncodingIsRefused() {
    SigningKey ecdsa = SigningKey.generate(Signing.ECDSA_P256);
    byte[] der = ecdsa.sign(MESSAGE);
    byte[] longForm = new Writer().u8(0x30).u8(0x81).raw(Slice.of(der).from(1)).toArray();
    assertThat(ecdsa.verifyingKey().verifies(MESSAGE, longForm)).isFalse();

    SigningKey rsa = SigningKey.generate(Signing.RSA_2048);
    byte[] padded = new Writer().u8(0).raw(rsa.sign(MESSAGE)).toArray();
    assertThat(rsa.verifyingKey().verifies(MESSAGE, padded)).isFalse();
    byte[] signature;
    do {
      signature = rsa.sign(MESSAGE);
    } while (signature[0] != 0);
    assertThat(rsa.verifyingKey().verifies(MESSAGE, Slice.of(signature).from(1).copy())).isFalse();
  }

  @Test
  void weakAndUnknownKeysAreRefused() throws Exception {
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(1024);
    KeyPairGenerator curve = KeyPairGenerator.getInstance("EC");
    curve.initialize(new ECGenParameterSpec("secp521r1"));

    for (KeyPair pair : List.of(rsa.generateKeyPair(), curve.generateKeyPair())) {
      assertThat(failureOf(() -> VerifyingKey.decode(pair.getPublic().getEncoded())))
          .hasMessageContaining("2048");
      assertThat(failureOf(() -> SigningKey.decode(new Secret(pair.getPrivate().getEncoded()))))
          .hasMessageContaining("2048");
    }
  }

  @Test
  void ed25519HasOneVerdictOnEveryOddSignature() {
    Edwards.Point base = Edwards.base();
    Edwards.Point torsion = Edwards.ofOrderEight();
    BigInteger secret = BigInteger.valueOf(1_234_567);
    BigInteger nonce = BigInteger.valueOf(7_654_321);
    Edwards.Point publicPoint = base.times(secret);
    VerifyingKey key = ed25519(publicPoint);

    assertThat(
            key.verifies(
                MESSAGE,
                Edwards.sign(
                    secret, publicPoint, nonce, base.times(nonce), MESSAGE, BigInteger.ZERO)))
        .isTrue();
    assertThat(
            key.verifies(
                MESSAGE,
                Edwards.sign(
                    secret,
                    publicPoint,
                    nonce,
                    base.times(nonce).plus(torsion),
                    MESSAGE,
                    BigInteger.ZERO)))
        .as("passes the cofactored equation alone")
        .isTrue();
    assertThat(
            key.verifies(
                MESSAGE,
                Edwards.sign(
                    secret, publicPoint, nonce, base.times(nonce), MESSAGE, Edwards.ORDER)))
        .as("S is not reduced")
        .isFalse();
    for (int i = 0; i < 8; i++) {
      Edwards.Point small = torsion.times(BigInteger.valueOf(i));
      assertThat(
              key.verifies(
                  MESSAGE,
                  Edwards.sign(
                      secret, publicPoint, BigInteger.ZERO, small, MESSAGE, BigInteger.ZERO)))
          .isFalse();
      assertThat(reasonOf(() -> ed25519(small))).isEqualTo(Reason.MALFORMED);
    }
  }

  @Test
  void keysMadeAheadOfTimeAreEachHandedOutOnce() {
    assertThat(
            IntStream.range(0, 300)
                .parallel()
                .mapToObj(i -> HexFormat.of().formatHex(FreshKeys.x25519().publicValue())))
        .doesNotHaveDuplicates();
  }

  @Test
  void noProviderIsRegisteredWithTheJvm() {
    SigningKey.generate(Signing.ED25519).sign(X25519Key.generate().publicValue());

    assertThat(java.security.Security.getProviders())
        .extracting(Provider::getName)
        .doesNotContain("BC", "Conscrypt", "AmazonCorrettoCryptoProvider");
    assertThat(Providers.nativeAllowed() || Providers.signatureProvider().equals("bouncycastle"))
        .isTrue();
  }

  private static VerifyingKey ed25519(Edwards.Point point) {
    return VerifyingKey.decode(
        new Writer()
            .raw(HexFormat.of().parseHex("302a300506032b6570032100"))
            .raw(point.encode())
            .toArray());
  }
}
