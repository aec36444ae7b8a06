package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Keeps a list of revocations up to date, with one request always waiting at the key server. */
final class FeedFollower {
  private static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(5);
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(1);

  // A replica that hangs is left after twice this long. With one address there is nowhere to go.
  private static final Duration WAIT_AMONG_REPLICAS = Duration.ofSeconds(2);

  private static final ThrottledLog LOG = new ThrottledLog(FeedFollower.class);

  private final KeyServerLink link;

  private final Duration limit;
  private final KeptFeed kept;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> started = new CompletableFuture<>();

  private volatile boolean connected;
  private volatile boolean closed;

  // One step of the loop runs at a time, and only the loop uses these.
  private int failures;
  private @Nullable Reason lastFailure;

  FeedFollower(KeyServerLink link, FolderCache cache, Duration limit) {
    this.link = link;

    this.limit = limit;
    this.kept = new KeptFeed(cache, limit);
  }

  /** Starts following. See {@link #started}. */
  void start(Resolver resolver) {
    Background.after(LONGEST_CATCH_UP.toNanos()).execute(() -> started.complete(null));
    var _ =
        Pulse.firstReady(link.replicas().inOrder(), resolver)
            .thenAccept(ready -> {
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
    return kept.revocations;
  }

  /** Returns whether the key server answered last time. */
  boolean isConnected() {
    return connected;
  }

  Duration age() {
    return Duration.ofNanos(kept.age());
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
    return kept.age() > limit.toNanos();
  }

  private void poll() {
    if (closed) {
      return;
    }
    List<Address> order = link.replicas().inOrder();
    var _ =
        completedFuture(connected && order.size() > 1)
            .thenCompose(this::ask)
            .thenCompose(answer ->
                link.verified(roots -> FeedPage.verify(answer.page(), roots.withoutRetired())))
            .thenAccept(this::take)
            .whenComplete((done, failure) -> {
              if (failure == null) {
                poll();
              } else if (!closed) {
                retry(order.get(0), Failures.typed(failure));
              }
            });
  }

  private CompletableFuture<Call.Page> ask(boolean mayMoveOn) {
    Duration longest = mayMoveOn ? WAIT_AMONG_REPLICAS : Call.LONGEST_WAIT;
    Duration wait =
        connected ? Collections.min(List.of(longest, limit.dividedBy(4))) : Duration.ZERO;
    FeedPosition at = revocations().position();
    return link.replicas()
        .call(
            Call.FEED,
            new Call.FeedQuery(at.era(), at.number(), wait.toMillis()),
            wait.plus(mayMoveOn ? WAIT_AMONG_REPLICAS : Replicas.TIMEOUT));
  }

  private void take(FeedPage page) {
    long era = revocations().position().era();
    kept.apply(page);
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
    if (page.isLast()) {
      // A short-lived command may exit as soon as it has started, so the first list is stored
      // first.
      var _ = kept.store().thenRun(() -> started.complete(null));
    }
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
