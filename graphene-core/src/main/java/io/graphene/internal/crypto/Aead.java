package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Encryption;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * One AEAD key, whose nonce is four zero bytes and a big-endian number. Only the owner of a counter
 * may seal with it, since a number must never seal twice.
 */
public final class Aead implements AutoCloseable {
  /** The size of a tag. */
  public static final int TAG = 16;

  // A Cipher is slow to make and large to keep, so threads own them rather than connections. One
  // for each direction lets a busy connection keep its expanded key.
  private static final ThreadLocal<Cipher> SEALER = ThreadLocal.withInitial(Aead::newCipher);
  private static final ThreadLocal<Cipher> OPENER = ThreadLocal.withInitial(Aead::newCipher);

  private final Secret key;

  /** Copies the first bytes of {@code material}, as many as the cipher takes. */
  public Aead(Encryption encryption, Secret material) {
    int size =
        switch (encryption) {
          case AES_128_GCM -> 16;
          case AES_192_GCM -> 24;
          case AES_256_GCM -> 32;
        };
    this.key = material.part(0, size);
  }

  /** Encrypts into {@code out} at {@code position}, and returns the ciphertext and tag. */
  public Slice seal(long nonce, byte[] associated, Slice plaintext, byte[] out, int position) {
    try {
      return run(start(SEALER, Cipher.ENCRYPT_MODE, nonce, associated), plaintext, out, position);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Decrypts into the start of {@code out}, and returns the plaintext.
   *
   * @throws GrapheneException with {@link Reason#TAMPERED} if the tag is wrong
   */
  public Slice open(long nonce, byte[] associated, Slice ciphertext, byte[] out) {
    try {
      if (ciphertext.length() < TAG) {
        throw new AEADBadTagException();
      }
      return run(start(OPENER, Cipher.DECRYPT_MODE, nonce, associated), ciphertext, out, 0);
    } catch (AEADBadTagException e) {
      throw new GrapheneException(Reason.TAMPERED, "a message failed authentication");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    key.close();
  }

  private Cipher start(ThreadLocal<Cipher> ciphers, int mode, long nonce, byte[] associated)
      throws GeneralSecurityException {
    Cipher cipher = ciphers.get();
    byte[] iv = ByteBuffer.allocate(12).putLong(4, nonce).array();
    cipher.init(mode, new SecretKeySpec(key.expose(), "AES"), new GCMParameterSpec(8 * TAG, iv));
    cipher.updateAAD(associated);
    return cipher;
  }

  private static Slice run(Cipher cipher, Slice in, byte[] out, int position)
      throws GeneralSecurityException {
    return new Slice(
        out, position, cipher.doFinal(in.array(), in.offset(), in.length(), out, position));
  }

  private static Cipher newCipher() {
    try {
      return Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
