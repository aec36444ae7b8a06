package io.graphene.cfe.internal.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.internal.call.Failures;
import io.graphene.internal.wire.Message;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the instances probed, and says where each opening goes. The public methods are safe for
 * many threads, and those that answer at once take no lock; all else runs on one thread.
 */
public final class Pool {
  /** The longest that an opening waits for probes. It is less than a client waits for an answer. */
  static final long PATIENCE = SECONDS.toNanos(8);

  static final int MAX_WAITING = 20_000;
  private static final int TICK_MILLIS = 50;

  private final Roster roster;
  private final Prober prober;
  private final ScheduledExecutorService thread;
  private final LongSupplier clock;
  private final Schedule readings;
  private final Map<InetSocketAddress, Instance> members = new LinkedHashMap<>();
  private final Deque<Search> searches = new ArrayDeque<>();
  private final AtomicInteger turn = new AtomicInteger();
  private final CompletableFuture<Void> probedOnce = new CompletableFuture<>();
  private volatile Routing routing = Routing.of(List.of());
  private boolean rosterRead;

  /** The time of the latest request for fresh verdicts. */
  private long askedAt;

  /** Someone who waits for probes. Given the time of asking, {@code find} looks for an instance. */
  private record Search(
      long since,
      LongFunction<@Nullable Instance> find,
      CompletableFuture<Optional<Instance>> result) {
    boolean succeeds() {
      Instance found = find.apply(since);
      if (found != null) {
        result.complete(Optional.of(found));
      }
      return result.isDone();
    }
  }

  /** Creates an empty pool, which works on a single {@code thread} once it is started. */
  public Pool(Roster roster, Prober prober, ScheduledExecutorService thread, LongSupplier clock) {
    this.roster = roster;
    this.prober = prober;
    this.thread = thread;
    this.clock = clock;
    this.askedAt = clock.getAsLong();
    this.readings = new Schedule(askedAt);
  }

  /** Starts probing. The future completes when each instance has been tried once. */
  public CompletableFuture<Void> start() {
    var _ = thread.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    return probedOnce;
  }

  /** Returns every instance, in the order in which they were first listed. */
  public List<Instance> instances() {
    return routing.all();
  }

  /** Returns whether some instance takes new sessions. */
  public boolean hasReady() {
    return routing.hasReady();
  }

  /** Returns whose turn it is for a new session, among the ready instances not yet tried. */
  public @Nullable Instance next(Collection<Instance> tried) {
    return routing.next(turn.getAndIncrement(), tried);
  }

  /** Returns the instance that has a route, in whatever state, unless it is unknown or down. */
  public @Nullable Instance owner(long route) {
    return routing.owner(route);
  }

  /** Returns what to tell a client for whom no instance is ready. */
  public Reason whyNoneIsReady() {
    boolean draining = instances().stream().anyMatch(each -> each.state() == State.DRAINING);
    return draining ? Reason.DRAINING : Reason.UNREACHABLE;
  }

  /** Probes again until some instance is ready, or each has shown that it is not. */
  public CompletableFuture<Optional<Instance>> awaitNext() {
    return search(since -> hasReady() ? next(List.of()) : null);
  }

  /**
   * Probes again until the owner of a route answers. The result is empty only if the list has been
   * read afresh, and each instance has since answered with another route or proved to be down. If
   * that cannot be told in time, the future fails.
   */
  public CompletableFuture<Optional<Instance>> awaitOwner(long route) {
    return search(since -> {
      Instance owner = owner(route);
      return owner != null && owner.hasAnsweredSince(since) ? owner : null;
    });
  }

  /** Reads the list and probes the instances as soon as that is allowed. */
  public void reread() {
    thread.execute(() -> ask(clock.getAsLong()));
  }

  private CompletableFuture<Optional<Instance>> search(LongFunction<@Nullable Instance> find) {
    Search search = new Search(clock.getAsLong(), find, new CompletableFuture<>());
    thread.execute(() -> {
      if (searches.size() >= MAX_WAITING) {
        fail(search, Reason.OVERLOADED, "too many connections are waiting for probes");
      } else if (!search.succeeds()) {
        searches.add(search);
        ask(clock.getAsLong());
      }
    });
    return search.result;
  }

  private void ask(long now) {
    // If an earlier request is still being served, the next tick is soon enough.
    boolean idle = readings.hasVerdictSince(askedAt);
    askedAt = now;
    if (idle) {
      beginChecks(now);
    }
  }

  private void tick() {
    long now = clock.getAsLong();
    if (members.values().removeIf(instance -> instance.isForgettable(now))) {
      routing = Routing.of(members.values());
    }
    beginChecks(now);
    settle(now);
  }

  private void beginChecks(long now) {
    if (readings.begin(now, !readings.hasVerdictSince(askedAt))) {
      var _ = roster.read().thenAcceptAsync(this::list, thread);
    }
    for (Instance instance : members.values()) {
      if (instance.probes.begin(now, !instance.probes.hasVerdictSince(askedAt))) {
        var _ =
            prober
                .probe(instance.address())
                .whenCompleteAsync((answer, failure) -> probed(instance, answer, failure), thread);
      }
    }
  }

  private void list(Roster.Listing listing) {
    Set<InetSocketAddress> listed = listing.addresses();
    long now = clock.getAsLong();
    readings.finish(listing.complete());
    rosterRead = true;
    listed.forEach(address -> members.computeIfAbsent(address, key -> new Instance(key, now)));
    members.forEach((address, instance) -> instance.list(listed.contains(address)));
    routing = Routing.of(members.values());
    beginChecks(now);
    settle(now);
  }

  private void probed(Instance instance, Message.Exp answer, @Nullable Throwable failure) {
    long now = clock.getAsLong();
    boolean changed =
        failure == null
            ? instance.answered(answer, now)
            : instance.missed(Failures.typed(failure), now);
    if (changed) {
      routing = Routing.of(members.values());
      searches.removeIf(Search::succeeds);
    }
    settle(now);
  }

  /** Ends the searches that have all their verdicts, or no time left. The oldest come first. */
  private void settle(long now) {
    for (Search oldest; (oldest = searches.peek()) != null; searches.remove()) {
      if (oldest.succeeds()) {
        continue;
      }
      if (hasVerdictsSince(oldest.since)) {
        oldest.result.complete(Optional.empty());
      } else if (now - oldest.since > PATIENCE) {
        fail(oldest, Reason.UNREACHABLE, "the instances do not answer probes");
      } else {
        break;
      }
    }
    if (!probedOnce.isDone()
        && rosterRead
        && members.values().stream()
            .allMatch(each -> each.state() != State.DOWN || each.isSuspect())) {
      probedOnce.complete(null);
    }
  }

  private boolean hasVerdictsSince(long time) {
    // With no address at all, as when names do not resolve yet, nothing is known about any route.
    return readings.hasVerdictSince(time)
        && !members.isEmpty()
        && members.values().stream().allMatch(each -> each.probes.hasVerdictSince(time));
  }

  private static void fail(Search search, Reason reason, String why) {
    search.result.completeExceptionally(new GrapheneException(reason, why));
  }
}
