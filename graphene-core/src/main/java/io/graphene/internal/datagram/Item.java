package io.graphene.internal.datagram;

import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/** What a datagram's record holds. Each item starts with its type. */
enum Item {
  /** Records that have arrived. */
  ACKS,
  /** Asks for an acknowledgement at once. */
  PROBE,
  /** Part of a group. */
  PIECE,
  /** Part of an unreliable datagram. */
  LOOSE_PIECE,
  /** Asks the client to show that it receives at a new address. */
  CHALLENGE,
  /** Echoes a challenge. */
  RESPONSE;

  private static final List<Item> ALL = List.of(values());

  static Item read(Reader in) {
    return in.choice(ALL);
  }

  Writer write(Writer out) {
    return out.choice(ALL, this);
  }
}
