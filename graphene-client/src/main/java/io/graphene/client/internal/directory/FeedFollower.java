package io.graphene.client.internal.directory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.FeedPosition;
import io.graphene.internal.trust.Revocations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Keeps a list of revocations up to date, with one request always waiting at the key server.
 *
 * <p>A page is fresh because it arrives in a live session with the newest root. So its age is
 * counted on the monotonic clock, and a step in either side's wall clock changes nothing.
 */
final class FeedFollower {
  private static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(5);
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(1);
  private static final long NOTE_EVERY = SECONDS.toNanos(60);
  private static final Duration NEVER_HEARD = Duration.ofDays(36_500);
  private static final ThrottledLog LOG = new ThrottledLog(FeedFollower.class);

  private final KeyServerLink link;
  private final FolderCache cache;
  private final Duration limit;
  private final Revocations revocations;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private volatile long heardAt;
  private volatile boolean connected;
  private volatile boolean closed;

  // One step of the loop runs at a time, and only the loop uses these.
  private FeedPosition saved;
  private long notedAt = System.nanoTime() - NOTE_EVERY;
  private int failures;
  private @Nullable Reason lastFailure;

  FeedFollower(KeyServerLink link, FolderCache cache, Duration limit) {
    this.link = link;
    this.cache = cache;
    this.limit = limit;
    // In this order, since another process stores its list before it notes the time.
    Optional<Duration> age = cache.age();
    Optional<Revocations> stored = cache.revocations();
    this.revocations = stored.orElseGet(Revocations::new);
    this.saved = revocations.position();
    Duration known = stored.flatMap(any -> age).orElse(NEVER_HEARD);
    this.heardAt = System.nanoTime() - Collections.min(List.of(known, NEVER_HEARD)).toNanos();
  }

  /** Starts following. See {@link #started}. */
  void start(Resolver resolver) {
    Background.after(LONGEST_CATCH_UP.toNanos()).execute(() -> started.complete(null));
    var unused =
        Pulse.firstReady(link.replicas().inOrder(), resolver)
            .thenAccept(
                ready -> {
                  ready.ifPresent(link.replicas()::prefer);
                  if (ready.isEmpty() && !isStale()) {
                    started.complete(null);
                  }
                  poll();
                });
  }

  /**
   * Completes when the first handshake may go ahead: the list has caught up, or the key server
   * shows no sign of life and the stored list will do, or the wait has reached its limit.
   */
  CompletableFuture<Void> started() {
    return started;
  }

  Revocations revocations() {
    return revocations;
  }

  /** Returns whether the key server answered last time. */
  boolean isConnected() {
    return connected;
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - heardAt);
  }

  void checkFresh() {
    if (isStale()) {
      throw new GrapheneException(
          Reason.STALE_TRUST,
          "the list of revocations is past its staleness limit of "
              + limit.toSeconds()
              + " s; service resumes when the key server answers");
    }
  }

  /** Has the listener run after each page that brings news. */
  void onNews(Runnable listener) {
    listeners.add(listener);
  }

  void close() {
    closed = true;
    started.complete(null);
  }

  private boolean isStale() {
    return System.nanoTime() - heardAt > limit.toNanos();
  }

  private void poll() {
    if (closed) {
      return;
    }
    Duration wait =
        connected ? Collections.min(List.of(Call.LONGEST_WAIT, limit.dividedBy(4))) : Duration.ZERO;
    FeedPosition at = revocations.position();
    Address asked = link.replicas().inOrder().get(0);
    var unused =
        link.replicas()
            .call(
                Call.FEED,
                new Call.FeedQuery(at.era(), at.number(), wait.toMillis()),
                wait.plus(Replicas.TIMEOUT))
            .thenCompose(
                answer ->
                    link.verified(roots -> FeedPage.verify(answer.page(), roots.withoutRetired())))
            .thenApply(this::take)
            .thenAcceptAsync(this::store, Background.DISK)
            .whenComplete(
                (done, failure) -> {
                  if (failure == null) {
                    poll();
                  } else if (!closed) {
                    retry(asked, Failures.typed(failure));
                  }
                });
  }

  private FeedPage take(FeedPage page) {
    long era = revocations.position().era();
    revocations.apply(page);
    if (page.isLast()) {
      heardAt = System.nanoTime();
    }
    connected = true;
    if (!page.entries().isEmpty()) {
      listeners.forEach(Runnable::run);
    }
    if (era != 0 && era != page.from().era()) {
      LOG.log(Level.WARN, () -> "the key server was restored; keys revoked before stay so here");
    } else if (lastFailure != null) {
      LOG.log(Level.INFO, () -> "the key server answers again");
    }
    failures = 0;
    lastFailure = null;
    return page;
  }

  private void store(FeedPage page) {
    if (!page.isLast()) {
      return;
    }
    FeedPosition at = revocations.position();
    if (!at.equals(saved) && cache.saveRevocations(revocations)) {
      saved = at;
    }
    if (at.equals(saved) && heardAt - notedAt >= Math.min(NOTE_EVERY, limit.toNanos() / 8)) {
      notedAt = heardAt;
      cache.saveHeard();
    }
    started.complete(null);
  }

  private void retry(Address asked, GrapheneException why) {
    connected = false;
    started.complete(null);
    if (why.reason() != Reason.KEY_SERVER_UNAVAILABLE) {
      link.replicas().avoid(asked);
    }
    if (why.reason() != lastFailure) {
      LOG.log(Level.WARN, () -> "no news of revocations: " + why.getMessage());
    }
    lastFailure = why.reason();
    long pause = Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(failures++, 10));
    Background.after(ThreadLocalRandom.current().nextLong(pause / 2, pause)).execute(this::poll);
  }
}
