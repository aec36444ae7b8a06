package io.graphene.internal.datagram;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.session.UnorderedOpener;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connection's keys. A record's number is its key's phase, then that key's counter. Phase 0 is
 * the early key, 1 the full keys, and each renewal adds one.
 */
final class RecordKeys {
  private static final int COUNTER_BITS = 36;
  private static final long COUNTER = (1L << COUNTER_BITS) - 1;
  private static final int ASSOCIATED = 2 * Long.BYTES;

  private final long id;
  private @Nullable RecordCipher sealer;
  private long sealingPhase;
  private @Nullable UnorderedOpener opener;
  private long openingPhase;
  private boolean sealedWithFullKeys;
  // The key of the phase before, until the present one has opened a record.
  private @Nullable UnorderedOpener earlier;

  RecordKeys(long id) {
    this.id = id;
  }

  static boolean isEarly(long number) {
    return number >>> COUNTER_BITS == 0;
  }

  boolean canSeal() {
    return sealer != null;
  }

  boolean sealsWithFullKeys() {
    return sealingPhase > 0;
  }

  boolean hasSealedWithFullKeys() {
    return sealedWithFullKeys;
  }

  /** Returns whether a record's key has been replaced by a renewal. */
  boolean isOutdated(long number) {
    return openingPhase > 1 && number >>> COUNTER_BITS < openingPhase;
  }

  void sealWith(Outbox.Keys keys) {
    if (sealer != null) {
      sealer.close();
    }
    sealer = keys.cipher();
    sealingPhase += keys.early() ? 0 : 1;
  }

  void openWith(RecordCipher cipher) {
    eraseEarlier();
    earlier = opener;
    opener = new UnorderedOpener(cipher);
    openingPhase++;
  }

  void openEarlyWith(RecordCipher cipher) {
    earlier = new UnorderedOpener(cipher);
  }

  /** Returns the number of the next record. */
  long next() {
    long counter = sealer == null ? 0 : sealer.counter();
    if (counter > COUNTER) {
      throw new GrapheneException(Reason.CONNECTION_LOST, "the connection ran out of numbers");
    }
    return sealingPhase << COUNTER_BITS | counter;
  }

  int overhead() {
    return requireNonNull(sealer).overhead();
  }

  /** Returns the next record's ciphertext. */
  Slice seal(Slice items) {
    sealedWithFullKeys |= sealsWithFullKeys();
    return requireNonNull(sealer).seal(associated(next()), items).from(ASSOCIATED);
  }

  /** Returns a record's items, or null if it is not authentic. */
  @Nullable Slice open(Packet.Sealed record) {
    long behind = openingPhase - (record.number() >>> COUNTER_BITS);
    UnorderedOpener key = behind == 0 ? opener : behind == 1 ? earlier : null;
    Slice items =
        key == null
            ? null
            : key.open(record.number() & COUNTER, associated(record.number()), record.ciphertext());
    if (items != null && behind == 0) {
      eraseEarlier();
    }
    return items;
  }

  void erase() {
    if (sealer != null) {
      sealer.close();
    }
    if (opener != null) {
      opener.close();
    }
    sealer = null;
    opener = null;
    eraseEarlier();
  }

  private void eraseEarlier() {
    if (earlier != null) {
      earlier.close();
      earlier = null;
    }
  }

  private byte[] associated(long number) {
    return ByteBuffer.allocate(ASSOCIATED).putLong(id).putLong(number).array();
  }
}
