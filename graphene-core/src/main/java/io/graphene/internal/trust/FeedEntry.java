package io.graphene.internal.trust;

import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;

/** One change that the key server pushes to every peer. */
public sealed interface FeedEntry {
  /** Reads an entry. */
  static FeedEntry read(Reader in) {
    return switch (in.u8()) {
      case 1 -> new Revoked(KeyId.read(in));
      case 2 -> new Retired(KeyId.read(in));
      case 3 -> new Resealed(Names.read(in), in.number());
      default -> throw Reader.malformed("the feed has an entry that this version does not know");
    };
  }

  /** Writes an entry. */
  static void write(Writer out, FeedEntry entry) {
    if (entry instanceof Revoked revoked) {
      KeyId.write(out.u8(1), revoked.key);
    } else if (entry instanceof Retired retired) {
      KeyId.write(out.u8(2), retired.key);
    } else if (entry instanceof Resealed resealed) {
      out.u8(3).text(resealed.name).number(resealed.epoch);
    }
  }

  /** The key's sessions end, and its receipts are suspect. */
  record Revoked(KeyId key) implements FeedEntry {}

  /** The key was rotated away. It starts no more sessions, but its receipts stand. */
  record Retired(KeyId key) implements FeedEntry {}

  /** The name has a new sealing key. */
  record Resealed(String name, long epoch) implements FeedEntry {}
}
