package io.graphene.cks.internal.serve;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.cks.internal.store.RootKeys;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.call.Failures;
import io.graphene.internal.call.Workers;
import io.graphene.internal.log.Text;
import io.graphene.internal.trust.Revocations;
import java.time.Clock;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One process's view of the shared database: the root keys and the feed. It reads the head ten
 * times a second, and gives a page only straight after such a read, so a replica that has lost its
 * database vouches for nothing.
 */
public final class Replica implements AutoCloseable {
  private static final long POLL_MILLIS = 100;
  private static final long FRESH = SECONDS.toNanos(2);
  private static final int MAX_WAITING = 250_000;
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  private final Store store;
  private final Clock clock;
  private final ScheduledExecutorService poller =
      Executors.newSingleThreadScheduledExecutor(Workers.daemons("graphene-feed"));
  private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();
  private volatile FeedLog log;
  private volatile RootKeys rootKeys;
  private volatile long readAt;
  private volatile boolean failing;
  private volatile boolean closed;

  private record Waiter(FeedLog log, long after, long until, CompletableFuture<Response> page) {}

  /** Reads the whole feed. It does not take ownership of the store. */
  public Replica(Store store, Clock clock) {
    Store.Head head = store.head();
    this.store = store;
    this.clock = clock;
    this.rootKeys = head.rootKeys();
    this.log = new FeedLog(head.era());
  }

  /** Starts keeping up with the database. */
  public void start() {
    refresh();
    var _ = poller.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
  }

  /** Returns whether the database answered just now. */
  public boolean isFresh() {
    return !failing && System.nanoTime() - readAt < FRESH;
  }

  /** Returns how many peers are waiting for news. */
  public int followers() {
    return waiting.size();
  }

  /** Sends the peers that wait here to another replica, and stops reading. */
  @Override
  public void close() {
    closed = true;
    poller.shutdown();
    failWaiters();
  }

  RootKeys rootKeys() {
    return rootKeys;
  }

  Revocations revocations() {
    return log.revocations();
  }

  /** Answers a request for the feed, at once if there is news or else when there is. */
  CompletableFuture<Response> follow(Call.FeedQuery query, Executor blocking) {
    FeedLog now = log;
    if (query.waitMillis() <= 0 || query.era() != now.era() || query.after() != now.length()) {
      return CompletableFuture.supplyAsync(() -> pageNow(query), blocking);
    }
    if (waiting.size() >= MAX_WAITING) {
      throw new GrapheneException(Reason.KEY_SERVER_UNAVAILABLE, "this replica has too many peers");
    }
    long wait = Math.min(query.waitMillis(), Call.LONGEST_WAIT.toMillis());
    CompletableFuture<Response> page = new CompletableFuture<>();
    long until = System.nanoTime() + MILLISECONDS.toNanos(wait);
    waiting.add(new Waiter(now, query.after(), until, page));
    if (closed) {
      failWaiters();
    }
    return page;
  }

  /** Has a change that was just committed pushed without waiting for the next poll. */
  void changed() {
    try {
      poller.execute(this::poll);
    } catch (RejectedExecutionException e) {
      LOG.debug("another replica will push the change, since this one is stopping");
    }
  }

  /** Catches up with all that was committed before this call. It blocks. */
  void refresh() {
    long askedAt = System.nanoTime();
    synchronized (this) {
      if (readAt != 0 && readAt - askedAt > 0) {
        return;
      }
      long startedAt = System.nanoTime();
      Store.Head head = store.head();
      if (head.retirementDue()) {
        retire();
      }
      rootKeys = head.rootKeys();
      boolean rewound = head.era() != log.era() || head.feedLength() < log.length();
      FeedLog next = rewound ? new FeedLog(head.era()) : log;
      boolean more = true;
      while (more && next.length() < head.feedLength()) {
        more = next.append(store.feed(next.length()));
      }
      log = next;
      readAt = startedAt;
    }
  }

  private void retire() {
    try {
      store.change("key server", change -> change.withdrawals().retireDue());
    } catch (GrapheneException e) {
      // A database that is full can still be read, and peers should go on hearing from it.
      LOG.debug("cannot retire keys yet: {}", e.getMessage());
    }
  }

  private Response pageNow(Call.FeedQuery query) {
    refresh();
    FeedLog now = log;
    return now.page(query.era() == now.era() ? query.after() : 0, rootKeys, clock);
  }

  private void poll() {
    try {
      refresh();
      if (failing) {
        LOG.info("the database answers again");
      }
      failing = false;
      answerWaiters();
    } catch (RuntimeException e) {
      if (!failing && !closed) {
        LOG.warn("{}", Text.printable(Failures.typed(e).getMessage()));
      }
      failing = true;
      failWaiters();
    }
  }

  private void answerWaiters() {
    FeedLog now = log;
    for (Iterator<Waiter> each = waiting.iterator(); each.hasNext(); ) {
      Waiter waiter = each.next();
      boolean news = !waiter.log.equals(now) || waiter.after != now.length();
      if (news || readAt - waiter.until >= 0) {
        each.remove();
        long after = waiter.log.era() == now.era() ? waiter.after : 0;
        waiter.page.complete(now.page(after, rootKeys, clock));
      }
    }
  }

  private void failWaiters() {
    GrapheneException why =
        new GrapheneException(
            Reason.KEY_SERVER_UNAVAILABLE, "the key server is stopping or has lost its database");
    for (Iterator<Waiter> each = waiting.iterator(); each.hasNext(); ) {
      each.next().page.completeExceptionally(why);
      each.remove();
    }
  }
}
