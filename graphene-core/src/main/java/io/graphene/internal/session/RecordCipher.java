package io.graphene.internal.session;

import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;

/**
 * Seals or opens one direction of one connection, through every layer of the suite. It owns the
 * record counter, which is the nonce. What it returns lies in a buffer of the thread's own, and is
 * valid until that thread next seals or opens.
 */
public final class RecordCipher implements AutoCloseable {
  /** Records under one key: at most 4 GiB, far inside AES-GCM's limits. */
  static final long RECORDS_PER_KEY = 1 << 16;

  static final int KEY = 32;

  // Two buffers each, since every layer reads what the last one wrote.
  private static final ThreadLocal<byte[][]> SEALED =
      ThreadLocal.withInitial(RecordCipher::buffers);
  private static final ThreadLocal<byte[][]> OPENED =
      ThreadLocal.withInitial(RecordCipher::buffers);

  private final SuiteSpec suite;
  private final Aead[] ciphers;
  private long counter;

  /** Takes ownership of one key for each layer. */
  RecordCipher(SuiteSpec suite, Secret[] keys) {
    this.suite = suite;
    this.ciphers = new Aead[keys.length];
    Arrays.setAll(ciphers, layer -> cipherOf(layer, keys[layer]));
  }

  /** Returns a whole REQ or RES, header and all. */
  public Slice sealRecord(MessageType type, boolean early, Slice frames) {
    int length = frames.length() + overhead();
    return seal(Message.Sealed.prefix(type, early, length), frames);
  }

  /** Returns a record's frames. */
  public Slice openRecord(Message.Sealed record) {
    Slice ciphertext = record.ciphertext();
    return open(
        Message.Sealed.prefix(record.type(), record.early(), ciphertext.length()), ciphertext);
  }

  /** Returns the counter of the next thing that it seals. */
  public long counter() {
    return counter;
  }

  /** Returns the associated data, followed by the ciphertext. */
  public Slice seal(byte[] associated, Slice plaintext) {
    byte[][] buffers = SEALED.get();
    Slice text = plaintext;
    for (int i = 0; i < ciphers.length; i++) {
      text = ciphers[i].seal(counter, associated, text, buffers[i % 2], associated.length);
    }
    count();
    Slice.of(associated).copyTo(text.array(), 0);
    return new Slice(text.array(), 0, associated.length + text.length());
  }

  Slice open(byte[] associated, Slice ciphertext) {
    Slice text = openAt(counter, associated, ciphertext);
    count();
    return text;
  }

  /** Opens a record of the present key's span, whatever its place there, and counts nothing. */
  Slice openAt(long number, byte[] associated, Slice ciphertext) {
    byte[][] buffers = OPENED.get();
    Slice text = ciphertext;
    for (int i = ciphers.length - 1; i >= 0; i--) {
      text = ciphers[i].open(number, associated, text, buffers[i % 2]);
    }
    return text;
  }

  /** Returns a cipher with the keys of the next span of records, only for opening. */
  RecordCipher successor() {
    Secret[] next = new Secret[ciphers.length];
    Arrays.setAll(next, this::nextKey);
    return new RecordCipher(suite, next);
  }

  /** Returns how many bytes sealing adds. */
  public int overhead() {
    return Aead.TAG * ciphers.length;
  }

  @Override
  public void close() {
    for (Aead cipher : ciphers) {
      cipher.close();
    }
  }

  private void count() {
    if (++counter % RECORDS_PER_KEY != 0) {
      return;
    }
    for (int i = 0; i < ciphers.length; i++) {
      Secret next = nextKey(i);
      ciphers[i].close();
      ciphers[i] = cipherOf(i, next);
    }
  }

  private Aead cipherOf(int layer, Secret key) {
    return new Aead(suite.layers().get(layer).encryption(), key, suite.isDiverse());
  }

  private Secret nextKey(int layer) {
    Writer label = Writer.labelled("graphene next key");
    try (Secret output = suite.layers().get(layer).hash().prf(ciphers[layer].material(), label)) {
      return output.part(0, KEY);
    }
  }

  private static byte[][] buffers() {
    return new byte[2][Message.Sealed.MAX_FRAMES + 512];
  }
}
