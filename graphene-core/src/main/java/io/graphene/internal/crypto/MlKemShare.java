package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import javax.crypto.KEM;
import javax.security.auth.DestroyFailedException;

/** An ML-KEM-768 key pair (FIPS 203). The peer's value is a ciphertext. */
final class MlKemShare implements KeyShare {
  private static final String PROVIDER = Providers.JDK_CIPHERS;
  private static final String NAME = "ML-KEM-768";

  // What X.509 puts before the raw key.
  private static final byte[] PREFIX =
      HexFormat.of().parseHex("308204b2300b0609608648016503040402038204a100");
  private static final int KEY_SIZE = 1184;

  private final KeyPair pair;

  MlKemShare() {
    try {
      pair = KeyPairGenerator.getInstance(NAME, PROVIDER).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static KeyExchanges.Answer answer(byte[] offered) {
    try {
      if (offered.length != KEY_SIZE) {
        throw new GeneralSecurityException("wrong size");
      }
      byte[] encoded = org.bouncycastle.util.Arrays.concatenate(PREFIX, offered);
      PublicKey key =
          KeyFactory.getInstance(NAME, PROVIDER).generatePublic(new X509EncodedKeySpec(encoded));
      KEM.Encapsulated result = KEM.getInstance(NAME, PROVIDER).newEncapsulator(key).encapsulate();
      return new KeyExchanges.Answer(result.encapsulation(), new Secret(result.key().getEncoded()));
    } catch (GeneralSecurityException e) {
      throw Reader.malformed("an ML-KEM key is not valid");
    }
  }

  @Override
  public byte[] publicValue() {
    return Slice.of(pair.getPublic().getEncoded()).from(PREFIX.length).copy();
  }

  @Override
  public Secret agree(byte[] ciphertext) {
    try {
      KEM.Decapsulator opener = KEM.getInstance(NAME, PROVIDER).newDecapsulator(pair.getPrivate());
      return new Secret(opener.decapsulate(ciphertext).getEncoded());
    } catch (GeneralSecurityException e) {
      throw Reader.malformed("an ML-KEM ciphertext has the wrong size");
    }
  }

  @Override
  public void close() {
    try {
      pair.getPrivate().destroy();
    } catch (DestroyFailedException e) {
      // Erasing is best effort, and this JDK makes none.
    }
  }
}
