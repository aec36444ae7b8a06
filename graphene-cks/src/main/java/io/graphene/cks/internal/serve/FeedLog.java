package io.graphene.cks.internal.serve;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.graphene.Response;
import io.graphene.cks.internal.store.RootKeys;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.json.Json;
import io.graphene.internal.trust.FeedEntry;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.FeedPosition;
import io.graphene.internal.trust.Revocations;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One era's feed in memory, and its signed pages. One thread appends, and any may read. */
final class FeedLog {
  private final long era;
  private final List<FeedEntry> entries = new ArrayList<>();
  private final List<FeedPosition> positions = new ArrayList<>();
  private final Revocations revocations = new Revocations();
  private volatile int length;

  // Peers that are up to date all ask for the same page, so they share one signature.
  private final Cache<PageKey, Response> pages =
      Caffeine.newBuilder().maximumSize(64).expireAfterWrite(Duration.ofSeconds(1)).build();

  private record PageKey(int after, int length, int generation) {}

  FeedLog(long era) {
    this.era = era;
    positions.add(FeedPosition.start(era));
  }

  long era() {
    return era;
  }

  long length() {
    return length;
  }

  Revocations revocations() {
    return revocations;
  }

  /** Adds entries, and returns whether there were any. */
  synchronized boolean append(List<FeedEntry> more) {
    for (FeedEntry entry : more) {
      revocations.learn(entry);
      positions.add(positions.get(entries.size()).after(entry));
      entries.add(entry);
    }
    length = entries.size();
    return !more.isEmpty();
  }

  /**
   * Returns the answer to a peer. One that claims to be further on is shown where the feed ends.
   */
  Response page(long after, RootKeys keys, Clock clock) {
    int end = length;
    int start = (int) Math.max(0, Math.min(after, end));
    return pages.get(
        new PageKey(start, end, keys.roots().newest().generation()),
        key -> {
          byte[] signed = slice(start, end, clock.millis()).sign(keys.signing().keys());
          return Response.of(Json.write(new Call.Page(signed)));
        });
  }

  private synchronized FeedPage slice(int start, int end, long time) {
    List<FeedEntry> some = entries.subList(start, Math.min(end, start + FeedPage.MAX_ENTRIES));
    return new FeedPage(positions.get(start), List.copyOf(some), end, time);
  }
}
