package io.graphene.internal.session;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Slice;
import org.jspecify.annotations.Nullable;

/**
 * Opens records that carry their counters, in any order. It follows the key's ratchet, and holds
 * the keys just before and after the present one. It does not notice replays.
 */
public final class UnorderedOpener implements AutoCloseable {
  private @Nullable RecordCipher previous;
  private RecordCipher present;
  private @Nullable RecordCipher next;
  private long span;

  /** Takes ownership of a cipher that is still on its first key. */
  public UnorderedOpener(RecordCipher cipher) {
    present = cipher;
  }

  /** Returns the plaintext, or null if the record is not authentic or its key is out of reach. */
  public @Nullable Slice open(long counter, byte[] associated, Slice ciphertext) {
    long ahead = counter / RecordCipher.RECORDS_PER_KEY - span;
    if (ahead == 1 && next == null) {
      next = present.successor();
    }
    RecordCipher cipher = ahead == 0 ? present : ahead == 1 ? next : ahead == -1 ? previous : null;
    if (cipher == null) {
      return null;
    }
    Slice plaintext;
    try {
      plaintext = cipher.openAt(counter, associated, ciphertext);
    } catch (GrapheneException forged) {
      return null;
    }
    // Only now, or a forgery could move the ratchet.
    if (ahead == 1) {
      erase(previous);
      previous = present;
      present = cipher;
      next = null;
      span++;
    }
    return plaintext;
  }

  @Override
  public void close() {
    erase(previous);
    present.close();
    erase(next);
  }

  private static void erase(@Nullable RecordCipher cipher) {
    if (cipher != null) {
      cipher.close();
    }
  }
}
