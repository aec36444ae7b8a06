package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.Revocations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A peer's list of revocations and its age. The list is in force at once and reaches the folder
 * afterwards, so a slow disk delays no revocation. It is safe for many threads.
 *
 * <p>A page is fresh because it arrives in a live session with the newest root. So its age is
 * counted on the monotonic clock, and a step in either side's wall clock changes nothing.
 */
final class KeptFeed {
  private static final Duration NOTE_EVERY = Duration.ofMinutes(1);
  private static final Duration NEVER_HEARD = Duration.ofDays(36_500);

  final Revocations revocations;
  private final FolderCache cache;
  private final long noteEvery;
  private volatile long heardAt;
  private Revocations unsaved;
  private CompletableFuture<Void> lastWrite = completedFuture(null);
  private boolean writeQueued;

  // Only the writes use these, and they run one at a time.
  private boolean writeFailed;
  private long notedAt;

  /** Reads what the folder has. */
  KeptFeed(FolderCache cache, Duration stalenessLimit) {
    this.cache = cache;
    this.revocations = cache.revocations().orElseGet(Revocations::new);
    this.unsaved = new Revocations(revocations.position());
    this.noteEvery = Math.min(NOTE_EVERY.toNanos(), stalenessLimit.toNanos() / 8);
    Duration age = cache.ageOf(revocations.position()).orElse(NEVER_HEARD);
    this.heardAt = System.nanoTime() - Collections.min(List.of(age, NEVER_HEARD)).toNanos();
    this.notedAt = System.nanoTime() - noteEvery;
  }

  /** Returns how long ago the list was known to be complete, in nanoseconds. */
  long age() {
    return System.nanoTime() - heardAt;
  }

  /** See {@link Revocations#apply}. */
  synchronized void apply(FeedPage page) {
    revocations.apply(page);
    unsaved.apply(page);
    if (page.isLast()) {
      heardAt = System.nanoTime();
    }
  }

  /** Stores all that has been applied. What comes during one write shares the next. */
  synchronized CompletableFuture<Void> store() {
    if (!writeQueued || lastWrite.isDone()) {
      writeQueued = true;
      lastWrite =
          lastWrite.exceptionally(failure -> null).thenRunAsync(this::write, Background.DISK);
    }
    return lastWrite;
  }

  private void write() {
    Revocations news;
    long heard;
    synchronized (this) {
      writeQueued = false;
      news = unsaved;
      unsaved = new Revocations(news.position());
      heard = heardAt;
    }
    if (writeFailed || news.hasNews()) {
      writeFailed = !cache.saveRevocations(writeFailed ? revocations : news, revocations);
    }
    if (!writeFailed && heard - notedAt >= noteEvery) {
      notedAt = heard;
      long ago = Duration.ofNanos(System.nanoTime() - heard).toMillis();
      cache.saveHeard(news.position(), System.currentTimeMillis() - ago);
    }
  }
}
