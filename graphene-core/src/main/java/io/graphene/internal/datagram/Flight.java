package io.graphene.internal.datagram;

import io.graphene.internal.wire.Slice;
import java.util.function.Predicate;

/** A handshake message on its way out, a window of fragments at a time. */
final class Flight {
  private static final int WINDOW = 10;

  private final Slice message;
  private final int count;
  private long had;
  private long sent;

  Flight(Slice message) {
    this.message = Slice.of(message.copy());
    this.count = (message.length() + Packet.Fragment.SIZE - 1) / Packet.Fragment.SIZE;
  }

  Packet.Fragment fragment(int index) {
    int start = index * Packet.Fragment.SIZE;
    int length = Math.min(Packet.Fragment.SIZE, message.length() - start);
    return new Packet.Fragment(index, count, message.part(start, length));
  }

  /** Takes the peer's report, and returns whether it shows progress. */
  boolean acknowledge(long bits) {
    boolean progress = (bits & ~had) != 0;
    had = bits;
    return progress;
  }

  /** Treats all that the peer has not reported as lost. */
  void rewind() {
    sent = 0;
  }

  /** Offers each fragment that the window allows, until one is refused. */
  void send(Predicate<Packet.Fragment> out) {
    // A fragment below one that has come is no longer in the network.
    int inFlight = Long.bitCount(sent >>> (Long.SIZE - Long.numberOfLeadingZeros(had)));
    for (int i = 0; i < count && inFlight < WINDOW; i++) {
      if (((had | sent) >>> i & 1) == 0) {
        if (!out.test(fragment(i))) {
          return;
        }
        sent |= 1L << i;
        inFlight++;
      }
    }
  }
}
