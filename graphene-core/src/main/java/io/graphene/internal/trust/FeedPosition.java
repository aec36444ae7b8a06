package io.graphene.internal.trust;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.HexFormat;

/**
 * A place in the feed.
 *
 * @param era rises when the key server is restored, and the numbering starts again
 * @param number how many entries come before it
 * @param hash chains those entries, in hex
 */
public record FeedPosition(long era, long number, String hash) {
  /** Returns the place before an era's first entry. Era 0 is before every era. */
  public static FeedPosition start(long era) {
    return new FeedPosition(era, 0, "00".repeat(Hash.SHORT));
  }

  /** Returns the place after one more entry. */
  public FeedPosition after(FeedEntry entry) {
    Writer link = write(Writer.labelled("graphene feed link"));
    FeedEntry.write(link, entry);
    return new FeedPosition(
        era, number + 1, HexFormat.of().formatHex(Hash.BLAKE2B.shortDigest(link.view())));
  }

  /** Returns whether this comes after another place. */
  public boolean isAhead(FeedPosition other) {
    return era == other.era ? number > other.number : era > other.era;
  }

  static FeedPosition read(Reader in) {
    return new FeedPosition(in.number(), in.number(), HexFormat.of().formatHex(in.raw(Hash.SHORT)));
  }

  Writer write(Writer out) {
    return out.number(era).number(number).raw(HexFormat.of().parseHex(hash));
  }
}
