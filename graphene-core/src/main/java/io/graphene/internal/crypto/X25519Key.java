package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.KeyAgreement;
import javax.security.auth.DestroyFailedException;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.jspecify.annotations.Nullable;

/** An X25519 key pair. It is safe for many threads. */
public final class X25519Key implements KeyShare {
  /** The size of each half. */
  public static final int SIZE = 32;

  // RFC 8410 wraps the raw keys in these, and JCA takes no other form.
  private static final String PUBLIC_PREFIX = "302a300506032b656e032100";
  private static final String PRIVATE_PREFIX = "302e020100300506032b656e04220420";

  private final Secret secret;
  private final byte[] publicValue;

  // The native provider's copy. Making one costs half as much as an agreement, so it is kept.
  private volatile @Nullable PrivateKey loaded;

  private X25519Key(Secret secret, byte[] publicValue, @Nullable PrivateKey loaded) {
    this.loaded = loaded;
    this.secret = secret;
    this.publicValue = publicValue;
  }

  /** Makes a new pair. */
  public static X25519Key generate() {
    Provider provider = Providers.conscrypt();
    if (provider == null) {
      return of(new Secret(Secret.randomBytes(SIZE)));
    }
    try {
      KeyPair pair = KeyPairGenerator.getInstance("XDH", provider).generateKeyPair();
      return new X25519Key(
          new Secret(unwrap(pair.getPrivate().getEncoded())),
          unwrap(pair.getPublic().getEncoded()),
          pair.getPrivate());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Takes ownership of a raw private key. */
  public static X25519Key of(Secret secret) {
    if (secret.expose().length != SIZE) {
      throw Reader.malformed("an X25519 key has the wrong size");
    }
    byte[] publicValue = new byte[SIZE];
    X25519.generatePublicKey(secret.expose(), 0, publicValue, 0);
    return new X25519Key(secret, publicValue, null);
  }

  /** Returns a copy of the raw private key, to store. */
  public Secret export() {
    return secret.part(0, SIZE);
  }

  @Override
  public byte[] publicValue() {
    return publicValue;
  }

  @Override
  public Secret agree(byte[] peerValue) {
    Provider provider = Providers.conscrypt();
    byte[] shared = new byte[SIZE];
    boolean valid =
        peerValue.length == SIZE
            && (provider == null
                ? X25519.calculateAgreement(secret.expose(), 0, peerValue, 0, shared, 0)
                : agreeNatively(provider, peerValue, shared));
    if (!valid) {
      throw Reader.malformed("an X25519 value has small order or the wrong size");
    }
    return new Secret(shared);
  }

  @Override
  public void close() {
    secret.close();
    PrivateKey key = loaded;
    try {
      if (key != null) {
        key.destroy();
      }
    } catch (DestroyFailedException e) {
      // Erasing is best effort.
    }
  }

  private boolean agreeNatively(Provider provider, byte[] peerValue, byte[] shared) {
    try {
      KeyFactory keys = KeyFactory.getInstance("XDH", provider);
      KeyAgreement agreement = KeyAgreement.getInstance("XDH", provider);
      agreement.init(load(keys));
      agreement.doPhase(
          keys.generatePublic(new X509EncodedKeySpec(wrap(PUBLIC_PREFIX, peerValue))), true);
      return agreement.generateSecret(shared, 0) == SIZE;
    } catch (InvalidKeyException e) {
      return false;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private PrivateKey load(KeyFactory keys) throws GeneralSecurityException {
    byte[] raw = secret.expose();
    PrivateKey key = loaded;
    if (key == null) {
      try (Secret encoded = new Secret(wrap(PRIVATE_PREFIX, raw))) {
        key = keys.generatePrivate(new PKCS8EncodedKeySpec(encoded.expose()));
      }
      loaded = key;
    }
    return key;
  }

  private static byte[] wrap(String prefix, byte[] raw) {
    return org.bouncycastle.util.Arrays.concatenate(HexFormat.of().parseHex(prefix), raw);
  }

  private static byte[] unwrap(byte[] encoded) {
    byte[] raw = Arrays.copyOfRange(encoded, encoded.length - SIZE, encoded.length);
    Arrays.fill(encoded, (byte) 0);
    return raw;
  }
}
