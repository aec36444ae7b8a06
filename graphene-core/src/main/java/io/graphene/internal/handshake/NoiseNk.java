package io.graphene.internal.handshake;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.graphene.Suite;
import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code Noise_NK_25519_AESGCM_BLAKE2b}, revision 34. Both sides take the same steps: {@link #mix}
 * an ephemeral key and a shared secret, then seal or open one payload; twice; then {@link #split}.
 */
final class NoiseNk implements AutoCloseable {
  private static final String NAME = "Noise_NK_25519_AESGCM_BLAKE2b";
  private static final int HASH = 64;
  private static final int KEY = 32;
  private static final byte[] NO_INFO = {};

  private byte[] hash;
  private Secret chain;
  private byte[] ephemeral = {};

  // Each key serves one payload and is then gone, so its nonce is always zero and never repeats.
  private @Nullable Aead key;

  NoiseNk(byte[] prologue, byte[] responderStatic) {
    hash = Arrays.copyOf(NAME.getBytes(US_ASCII), HASH);
    chain = new Secret(hash.clone());
    mixHash(prologue);
    mixHash(responderStatic);
  }

  /** Copies a handshake between its two messages, so that each answer can be read by itself. */
  NoiseNk(NoiseNk other) {
    hash = other.hash;
    chain = other.chain.part(0, HASH);
  }

  /** Starts a handshake under Graphene's prologue. */
  static NoiseNk forSealingKey(long epoch, byte[] sealingKey) {
    return new NoiseNk(
        Writer.labelled("graphene").u8(Message.VERSION).number(epoch).toArray(), sealingKey);
  }

  /** Returns the ephemeral key at the start of a message. */
  static byte[] ephemeralOf(byte[] message) {
    return new Reader(message).raw(X25519Key.SIZE);
  }

  /** Takes in the tokens {@code e} and {@code es} or {@code ee}, and erases the shared secret. */
  void mix(byte[] senderEphemeral, Secret shared) {
    ephemeral = senderEphemeral;
    mixHash(senderEphemeral);
    try (shared;
        Secret output = Hash.BLAKE2B.hkdf(chain.expose(), shared, NO_INFO, 2 * HASH)) {
      close();
      chain = output.part(0, HASH);
      key = new Aead(Suite.Encryption.AES_256_GCM, output.part(HASH, KEY));
    }
  }

  /** Returns a whole message: the ephemeral key, then the sealed payload. */
  byte[] seal(byte[] payload) {
    byte[] message = Arrays.copyOf(ephemeral, X25519Key.SIZE + payload.length + Aead.TAG);
    try (Aead once = takeKey()) {
      mixHash(once.seal(0, hash, Slice.of(payload), message, X25519Key.SIZE).copy());
    }
    return message;
  }

  /** Returns the payload of a whole message. */
  byte[] open(byte[] message) {
    Slice sealed = Slice.of(message).from(X25519Key.SIZE);
    try (Aead once = takeKey()) {
      byte[] payload = once.open(0, hash, sealed, new byte[sealed.length()]).copy();
      mixHash(sealed.copy());
      return payload;
    }
  }

  /** Returns Noise's {@code h}. */
  byte[] hash() {
    return hash;
  }

  /** Returns the initiator's and the responder's transport keys. */
  List<Secret> split() {
    try (Secret output =
        Hash.BLAKE2B.hkdf(chain.expose(), new Secret(NO_INFO), NO_INFO, 2 * HASH)) {
      return List.of(output.part(0, KEY), output.part(HASH, KEY));
    }
  }

  @Override
  public void close() {
    chain.close();
    if (key != null) {
      takeKey().close();
    }
  }

  private Aead takeKey() {
    Aead once = requireNonNull(key, "each payload needs a new ephemeral key");
    key = null;
    return once;
  }

  private void mixHash(byte[] data) {
    hash = Hash.BLAKE2B.digest(new Writer(HASH + data.length).raw(hash).raw(data).view());
  }
}
