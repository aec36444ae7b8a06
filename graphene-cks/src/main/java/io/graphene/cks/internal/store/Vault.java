package io.graphene.cks.internal.store;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;

/** Encrypts the private keys in the database, under the master key that is kept outside it. */
public final class Vault {
  /** The size of a master key. */
  public static final int KEY_SIZE = 32;

  private static final int SALT = 32;

  private final Secret master;

  /** Takes ownership of the master key. */
  public Vault(Secret master) {
    this.master = master;
  }

  /**
   * Encrypts a secret and erases it. It opens only for the same place, so rows cannot be swapped.
   */
  byte[] seal(String place, Secret secret) {
    byte[] salt = Secret.randomBytes(SALT);
    try (secret;
        Aead key = keyFor(place, salt)) {
      byte[] sealed = Arrays.copyOf(salt, SALT + secret.expose().length + Aead.TAG);
      key.seal(0, new byte[0], Slice.of(secret.expose()), sealed, SALT);
      return sealed;
    }
  }

  Secret open(String place, byte[] sealed) {
    Reader in = new Reader(sealed);
    try (Aead key = keyFor(place, in.raw(SALT));
        Secret buffer = new Secret(new byte[sealed.length])) {
      return buffer.part(0, key.open(0, new byte[0], in.rest(), buffer.expose()).length());
    } catch (GrapheneException e) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "master.key does not open the keys in the database; use the one that `graphene cks init`"
              + " wrote for it",
          e);
    }
  }

  // Each salt gives a key that seals one message, so the nonce can be fixed.
  private Aead keyFor(String place, byte[] salt) {
    byte[] info = Writer.labelled("graphene vault").text(place).toArray();
    return new Aead(Suite.Encryption.AES_256_GCM, Hash.BLAKE2B.hkdf(salt, master, info, KEY_SIZE));
  }
}
