package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Signing;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.RSAKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.math.Primes;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/**
 * A validated public signing key, in its one encoding: a DER SubjectPublicKeyInfo. Every provider
 * gives the same verdict on a signature, so what one machine delivers, another verifies.
 */
public final class VerifyingKey {
  private static final int MAX_ENCODED = 2048;

  // Except for RSA, DER leaves one way to write all that precedes the key itself.
  private static final String ED25519_PREFIX = "302a300506032b6570032100";
  private static final String P256_PREFIX = "3059301306072a8648ce3d020106082a8648ce3d030107034200";
  private static final String P384_PREFIX = "3076301006072a8648ce3d020106052b81040022036200";
  private static final String ML_DSA_PREFIX = "308207b2300b0609608648016503040312038207a100";
  private static final String SLH_DSA_PREFIX = "3030300b060960864801650304031b032100";

  // The y coordinates of the eight points of small order on Ed25519, little-endian.
  private static final List<byte[]> SMALL_ORDER =
      Stream.of(
              "0000000000000000000000000000000000000000000000000000000000000000",
              "0100000000000000000000000000000000000000000000000000000000000000",
              "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
              "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
              "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")
          .map(HexFormat.of()::parseHex)
          .toList();

  private final Signing algorithm;
  private final byte[] encoded;
  private @Nullable Signature verifier;
  private int rsaSize;

  VerifyingKey(Signing algorithm, byte[] encoded) {
    this.algorithm = algorithm;
    this.encoded = encoded;
  }

  /**
   * Reads and validates a key.
   *
   * @throws GrapheneException with {@link Reason#MALFORMED} if it is damaged, weak or unsupported
   */
  public static VerifyingKey decode(byte[] encoded) {
    if (encoded.length > MAX_ENCODED) {
      throw unsupported();
    }
    byte[] point = after(ED25519_PREFIX, encoded);
    if (point != null) {
      if (!Ed25519.validatePublicKeyPartial(point, 0)) {
        throw Reader.malformed("an Ed25519 key has small order or is not canonical");
      }
      return new VerifyingKey(Signing.ED25519, encoded);
    }
    point = after(P256_PREFIX, encoded);
    if (point != null) {
      EcdhShare.point("P-256", point);
      return new VerifyingKey(Signing.ECDSA_P256, encoded);
    }
    point = after(P384_PREFIX, encoded);
    if (point != null) {
      EcdhShare.point("P-384", point);
      return new VerifyingKey(Signing.ECDSA_P384, encoded);
    }
    // For these two, any bytes of the right length are a key.
    if (after(ML_DSA_PREFIX, encoded) != null) {
      return new VerifyingKey(Signing.ML_DSA_65, encoded);
    }
    if (after(SLH_DSA_PREFIX, encoded) != null) {
      return new VerifyingKey(Signing.SLH_DSA_128F, encoded);
    }
    return new VerifyingKey(validateRsa(encoded), encoded);
  }

  /** Reads a key that has a length before it. */
  public static VerifyingKey read(Reader in) {
    return decode(in.bytes());
  }

  /** Writes a key with a length before it. */
  public static void write(Writer out, VerifyingKey key) {
    out.bytes(key.encoded);
  }

  /** Returns the algorithm. An RSA key counts as the largest size that it reaches. */
  public Signing algorithm() {
    return algorithm;
  }

  /** Returns the DER SubjectPublicKeyInfo. */
  public byte[] encoded() {
    return encoded.clone();
  }

  /** Returns whether this key signed the message. */
  public boolean verifies(byte[] message, byte[] signature) {
    if (algorithm != Signing.ED25519) {
      return providerVerifies(message, signature);
    }
    if (signature.length != Ed25519.SIGNATURE_SIZE || hasSmallOrder(signature)) {
      return false;
    }
    // RFC 8032 allows two equations. The rule here is the cofactored one, which Bouncy Castle
    // uses; native code uses the other, which accepts less, so only its refusals need a second
    // look.
    return providerVerifies(message, signature)
        || Ed25519.verify(
            signature,
            0,
            encoded,
            encoded.length - Ed25519.PUBLIC_KEY_SIZE,
            message,
            0,
            message.length);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VerifyingKey key && Arrays.equals(encoded, key.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }

  static GrapheneException unsupported() {
    return new GrapheneException(
        Reason.MALFORMED,
        "the key must be Ed25519, ECDSA on P-256 or P-384, RSA of 2048 to 8192 bits with"
            + " exponent 65537, ML-DSA-65 or SLH-DSA-SHAKE-128f");
  }

  private synchronized boolean providerVerifies(byte[] message, byte[] signature) {
    try {
      if (verifier == null) {
        PublicKey key =
            Providers.keyFactory(algorithm).generatePublic(new X509EncodedKeySpec(encoded));
        rsaSize = key instanceof RSAKey rsa ? (rsa.getModulus().bitLength() + 7) / 8 : 0;
        Signature fresh = Schemes.signature(algorithm);
        fresh.initVerify(key);
        verifier = fresh;
      }
      // Bouncy Castle would take an RSA signature with its leading zeros left off.
      if (rsaSize != 0 && signature.length != rsaSize) {
        return false;
      }
      verifier.update(message);
      return verifier.verify(signature);
    } catch (SignatureException e) {
      // JCA leaves the object's state undefined after a signature that it cannot parse.
      verifier = null;
      return false;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean hasSmallOrder(byte[] signature) {
    byte[] y = Arrays.copyOf(signature, Ed25519.PUBLIC_KEY_SIZE);
    y[y.length - 1] &= 0x7f;
    return SMALL_ORDER.stream().anyMatch(small -> Arrays.equals(small, y));
  }

  /** Returns the key after a prefix, which starts with the DER length of all the rest. */
  private static byte @Nullable [] after(String prefixHex, byte[] encoded) {
    byte[] prefix = HexFormat.of().parseHex(prefixHex);
    int size = prefix[1] > 0 ? 2 + prefix[1] : 4 + ByteBuffer.wrap(prefix).getShort(2);
    boolean matches =
        encoded.length == size
            && Arrays.equals(prefix, 0, prefix.length, encoded, 0, prefix.length);
    return matches ? Arrays.copyOfRange(encoded, prefix.length, encoded.length) : null;
  }

  private static Signing validateRsa(byte[] encoded) {
    try {
      RSAPublicKey key =
          RSAPublicKey.getInstance(SubjectPublicKeyInfo.getInstance(encoded).parsePublicKey());
      int bits = key.getModulus().bitLength();
      byte[] canonical =
          new SubjectPublicKeyInfo(
                  new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                  new RSAPublicKey(key.getModulus(), BigInteger.valueOf(65_537)))
              .getEncoded(ASN1Encoding.DER);
      // No test for a prime modulus: it hurts only its owner, and a stranger could make us run it.
      if (bits < 2048
          || bits > 8192
          || !Arrays.equals(canonical, encoded)
          || Primes.hasAnySmallFactors(key.getModulus())) {
        throw unsupported();
      }
      if (bits < 3072) {
        return Signing.RSA_2048;
      }
      return bits < 4096 ? Signing.RSA_3072 : Signing.RSA_4096;
    } catch (IOException | RuntimeException e) {
      throw unsupported();
    }
  }
}
