package io.graphene.client.internal.fanout;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.internal.ClientPlan;
import io.graphene.internal.call.Workers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One step of a job: a round for the members that have no session, and a task for every member. The
 * tasks and the application's callbacks belong to the step's own thread. Nothing else waits for
 * that thread, so a callback that blocks delays neither the round nor a {@link #stop}.
 */
final class Step {
  final List<Member> members = new ArrayList<>();
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private final List<Member> reused = new ArrayList<>();
  private final Bounds bounds;
  private final ScheduledExecutorService loop;
  private final boolean keepsSessions;
  private final IntFunction<Request> tasks;
  private final Consumer<Outcome> outcomes;
  private final ExecutorService thread;
  private final Round round;
  private final GrapheneException spent = new GrapheneException(Reason.CLOSED, "its task is over");
  private @Nullable Future<?> deadline;
  private boolean over;

  // These belong to the step's thread.
  private final Deque<Member> waiting = new ArrayDeque<>();
  private @Nullable GrapheneException listenerFailure;
  private int running;
  private int finished;

  /** Prepares a step, which takes over the sessions that the last one left. */
  Step(
      ClientPlan plan,
      Bounds bounds,
      ScheduledExecutorService loop,
      List<Member> last,
      IntFunction<Request> tasks,
      Consumer<Outcome> outcomes) {
    this.bounds = bounds;
    this.loop = loop;
    this.keepsSessions = plan.settings().policy() != ConnectionPolicy.NEW_SESSION;
    this.tasks = requireNonNull(tasks);
    this.outcomes = requireNonNull(outcomes);
    List<Member> fresh = new ArrayList<>();
    for (int i = 0; i < plan.addresses().size(); i++) {
      boolean reuse = !last.isEmpty() && last.get(i).reuse();
      Member member = reuse ? last.get(i) : new Member(plan, i);
      members.add(member);
      (reuse ? reused : fresh).add(member);
    }
    // Each member has one thing at most in the thread's queue.
    this.thread = Workers.pool("graphene-fan-out", 1, members.size());
    this.round = new Round(plan, bounds, loop, fresh, this::ready);
  }

  /** Starts the step. The future completes after the last outcome has been heard. */
  synchronized CompletableFuture<Void> start() {
    Duration limit = bounds.stepTimeout();
    if (limit != null) {
      GrapheneException late =
          new GrapheneException(
              Reason.DEADLINE_EXCEEDED,
              "the step did not end within " + limit.toMillis() + " ms; allow it more time");
      deadline = loop.schedule(() -> stop(late), limit.toNanos(), NANOSECONDS);
    }
    round.start();
    reused.forEach(this::ready);
    return done;
  }

  /** Returns whether it has finished or been stopped, so that another step may start. */
  synchronized boolean isOver() {
    return over;
  }

  /** Ends every session, unless the step is over. Unfinished tasks fail for this reason. */
  synchronized void stop(GrapheneException why) {
    if (!over) {
      markOver();
      members.forEach(member -> member.close(why));
      round.end();
    }
  }

  private synchronized void markOver() {
    over = true;
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  private void ready(Member member) {
    thread.execute(() -> {
      waiting.add(member);
      launchWhatFits();
    });
  }

  private void launchWhatFits() {
    while (running < bounds.tasks() && !waiting.isEmpty()) {
      running++;
      var _ = launch(waiting.remove()).thenAcceptAsync(this::finish, thread);
    }
  }

  private CompletableFuture<Outcome> launch(Member member) {
    GrapheneException closed = member.closedFor();
    if (closed != null) {
      return completedFuture(member.failed(closed));
    }
    try {
      return member.call(requireNonNull(tasks.apply(member.index), "the task is null"));
    } catch (RuntimeException | Error e) {
      // Even a GrapheneException is wrapped, since its mayHaveRun speaks of some other call.
      return completedFuture(
          member.failed(
              new GrapheneException(Reason.CANCELLED, "the task could not be made: " + e, e)));
    }
  }

  private void finish(Outcome outcome) {
    // An instance that failed is part of the next step's round.
    if (outcome.failure().isPresent() || !keepsSessions) {
      members.get(outcome.index()).close(spent);
    }
    tell(outcome);
    running--;
    if (++finished < members.size()) {
      launchWhatFits();
      return;
    }
    markOver();
    thread.shutdown();
    if (listenerFailure == null) {
      done.complete(null);
    } else {
      done.completeExceptionally(listenerFailure);
    }
  }

  private void tell(Outcome outcome) {
    if (listenerFailure != null) {
      return;
    }
    try {
      outcomes.accept(outcome);
    } catch (RuntimeException | Error e) {
      listenerFailure =
          new GrapheneException(
              Reason.CANCELLED, "the step was stopped, since its listener threw " + e, true, e);
      stop(listenerFailure);
    }
  }
}
