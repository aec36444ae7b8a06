package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Encryption;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;

/**
 * One AEAD key, whose nonce is four zero bytes and a big-endian number. Only the owner of a counter
 * may seal with it, since a number must never seal twice.
 */
public final class Aead implements AutoCloseable {
  /** The size of a tag. */
  public static final int TAG = 16;

  private final Ciphers.Engine engine;
  private final Secret material;
  private final Secret key;

  /**
   * Takes ownership of {@code material}, and uses as many of its first bytes as the cipher takes.
   */
  public Aead(Encryption encryption, Secret material) {
    this(encryption, material, false);
  }

  /**
   * Makes one of a suite's layers, which take their ciphers from different libraries if diverse.
   */
  public Aead(Encryption encryption, Secret material, boolean diverse) {
    int size =
        switch (encryption) {
          case AES_128_GCM -> 16;
          case AES_192_GCM -> 24;
          case AES_256_GCM, CHACHA20_POLY1305, CAMELLIA_256_EAX, SERPENT_256_CCM -> 32;
        };
    this.engine = Ciphers.engine(encryption, diverse);
    this.material = material;
    this.key = material.expose().length == size ? material : material.part(0, size);
  }

  /** Returns what it was made from, to derive the next key. */
  public Secret material() {
    return material;
  }

  /** Encrypts into {@code out} at {@code position}, and returns the ciphertext and tag. */
  public Slice seal(long nonce, byte[] associated, Slice plaintext, byte[] out, int position) {
    try {
      return run(true, nonce, associated, plaintext, out, position);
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
      return run(false, nonce, associated, ciphertext, out, 0);
    } catch (AEADBadTagException e) {
      throw new GrapheneException(Reason.TAMPERED, "a message failed authentication");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    material.close();
    key.close();
  }

  private Slice run(boolean seal, long nonce, byte[] associated, Slice in, byte[] out, int at)
      throws GeneralSecurityException {
    byte[] iv = ByteBuffer.allocate(12).putLong(4, nonce).array();
    return new Slice(out, at, engine.run(seal, key.expose(), iv, associated, in, out, at));
  }
}
