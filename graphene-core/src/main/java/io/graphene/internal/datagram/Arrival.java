package io.graphene.internal.datagram;

import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Map;
import java.util.TreeMap;

/** A handshake message on its way in. It holds only the bytes that have come. */
final class Arrival {
  private final Map<Integer, byte[]> pieces = new TreeMap<>();
  private int count;
  private long bits;
  private int size;

  /** Returns which fragments have come. */
  long bits() {
    return bits;
  }

  int size() {
    return size;
  }

  boolean isWhole() {
    return count > 0 && Long.bitCount(bits) == count;
  }

  /** Adds a fragment, and returns whether it was new. */
  boolean add(Packet.Fragment fragment) {
    if ((count != 0 && fragment.count() != count) || (bits >>> fragment.index() & 1) != 0) {
      return false;
    }
    count = fragment.count();
    bits |= 1L << fragment.index();
    size += fragment.bytes().length();
    pieces.put(fragment.index(), fragment.bytes().copy());
    return true;
  }

  /** Returns the whole message, once. */
  Slice take() {
    Writer message = new Writer(size);
    pieces.values().forEach(message::raw);
    pieces.clear();
    return message.view();
  }
}
