package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.wire.Writer;
import java.util.List;

/**
 * A signed stretch of the feed. One with no entries is a heartbeat.
 *
 * @param length how many entries the whole feed had at that time
 * @param time the key server's clock, in milliseconds since 1970
 */
public record FeedPage(FeedPosition from, List<FeedEntry> entries, long length, long time) {
  /** The most entries on a page. */
  public static final int MAX_ENTRIES = 4096;

  private static final String LABEL = "graphene feed page";

  /**
   * Reads what {@link #sign} wrote.
   *
   * @throws GrapheneException unless one of these roots signed it
   */
  public static FeedPage verify(byte[] signed, Roots roots) {
    return roots
        .open(LABEL, signed)
        .whole(in ->
            new FeedPage(
                FeedPosition.read(in),
                in.list(MAX_ENTRIES, FeedEntry::read),
                in.number(),
                in.number()));
  }

  /** Returns this page with the key server's signatures. */
  public byte[] sign(List<SigningKey> root) {
    Writer content =
        from.write(new Writer()).list(entries, FeedEntry::write).number(length).number(time);
    return Signed.sign(LABEL, content, root).encode();
  }

  /** Returns whether the feed had nothing after this page. */
  public boolean isLast() {
    return from.number() + entries.size() >= length;
  }
}
