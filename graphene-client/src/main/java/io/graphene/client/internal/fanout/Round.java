package io.graphene.client.internal.fanout;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneException;
import io.graphene.client.internal.ClientPlan;
import io.graphene.internal.call.Failures;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keys members with one PUB. It never waits for a task, so the PUB's ephemeral keys last only as
 * long as the handshakes do. It is safe for many threads.
 */
final class Round {
  private final Party party;
  private final Proposal proposal;
  private final Bounds bounds;
  private final ScheduledExecutorService loop;
  private final Consumer<Member> ready;
  private final Deque<Member> unstarted;
  private final Set<Member> unkeyed;

  // The handshakes that the round is waiting for, and when each began.
  private final Map<Member, Long> awaited = new LinkedHashMap<>();
  private final AtomicInteger withWorkers = new AtomicInteger();
  private @Nullable Initiator pub;
  private long pubMadeAt;
  private boolean over;

  /**
   * Prepares a round.
   *
   * @param ready hears once of each member, and must not block: of those that are keyed, as they
   *     are, and of the rest only at the end, so that they cannot take a live instance's turn
   */
  Round(
      ClientPlan plan,
      Bounds bounds,
      ScheduledExecutorService loop,
      List<Member> members,
      Consumer<Member> ready) {
    this.party = new Party(plan.directory(), plan.clock(), counted(plan.party().workers()));
    this.proposal = plan.settings().proposal();
    this.bounds = bounds;
    this.loop = loop;
    this.ready = ready;
    this.unstarted = new ArrayDeque<>(members);
    this.unkeyed = new LinkedHashSet<>(members);
  }

  synchronized void start() {
    if (!unstarted.isEmpty()) {
      makePub();
      tick();
    }
  }

  /** Ends the round now. Close its members first. */
  synchronized void end() {
    if (!over) {
      over = true;
      dropPub();
      unkeyed.forEach(ready);
    }
  }

  private void makePub() {
    var _ = Initiator.start(party, proposal, null).whenComplete(this::takePub);
  }

  private synchronized void takePub(Initiator made, @Nullable Throwable failure) {
    if (failure != null) {
      GrapheneException why = Failures.typed(failure);
      unstarted.forEach(member -> member.close(why));
      unstarted.clear();
    } else if (over) {
      made.erase();
    } else {
      pub = made;
      pubMadeAt = System.nanoTime();
    }
    advance();
  }

  private void dropPub() {
    if (pub != null) {
      pub.erase();
      pub = null;
    }
  }

  private void advance() {
    while (pub != null && awaited.size() < bounds.handshakes()) {
      Member member = unstarted.remove();
      long now = System.nanoTime();
      awaited.put(member, now);
      var _ = member.open(pub.share()).thenAcceptAsync(keyed -> heard(member, keyed), loop);
      if (unstarted.isEmpty()) {
        dropPub();
      } else if (now - pubMadeAt >= bounds.pubLife().toNanos()) {
        dropPub();
        makePub();
      }
    }
    if (unstarted.isEmpty() && awaited.isEmpty()) {
      end();
    }
  }

  private synchronized void heard(Member member, boolean keyed) {
    if (!over) {
      awaited.remove(member);
      if (keyed) {
        unkeyed.remove(member);
        ready.accept(member);
      }
      advance();
    }
  }

  /** Stops waiting for silent instances. Their handshakes go on, to the engine's own limit. */
  private synchronized void tick() {
    if (over) {
      return;
    }
    long patience = bounds.patience().toNanos();
    // While answers wait for the workers, the delay is ours, and more handshakes would add to it.
    if (withWorkers.get() == 0) {
      long now = System.nanoTime();
      awaited.values().removeIf(began -> now - began >= patience);
      advance();
    }
    var _ = loop.schedule(this::tick, patience / 10, NANOSECONDS);
  }

  private Executor counted(Executor workers) {
    return work -> {
      workers.execute(() -> {
        withWorkers.decrementAndGet();
        work.run();
      });
      // Counted afterwards, so that work which is refused is not counted for ever.
      withWorkers.incrementAndGet();
    };
  }
}
