package io.graphene.client;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.internal.ClientPlan;
import io.graphene.client.internal.fanout.Bounds;
import io.graphene.client.internal.fanout.FanOutRuntime;
import io.graphene.internal.call.OutgoingRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives each of many instances of one name its own task, and gathers what comes of each. That is
 * one step of a job. One PUB keys all of the instances, and one that misses this round gets a PUB
 * of its own. Later steps use the same sessions until {@link #rekey}.
 *
 * <p>A task runs at most once, by the rule of {@link GrapheneClient}. An instance's failure is in
 * its {@link Outcome}, and does not fail the step. A fan-out is safe for many threads, and runs one
 * step at a time.
 */
public interface FanOut extends AutoCloseable {
  /** The most instances that a fan-out takes. Each needs a socket. */
  int MAX_INSTANCES = 20_000;

  /**
   * Starts building a fan-out with a client's identity and settings. Each address of the client's
   * target is one instance, so an address that is listed twice gets two sessions and two tasks.
   */
  static Builder builder(GrapheneClient.Builder client) {
    return new Builder(client);
  }

  /** Returns the instances as {@code HOST:PORT}, in the target's order. */
  List<String> instances();

  /**
   * Runs a step, and waits for its outcomes. An interrupt cancels it.
   *
   * @param tasks one for each instance, in order
   * @return one outcome for each instance, in order
   * @throws IllegalArgumentException unless there are as many tasks as instances
   * @throws IllegalStateException if a step is running, or this thread is an event loop
   * @throws GrapheneException if the fan-out was already closed, or the thread is interrupted
   */
  List<Outcome> send(List<Request> tasks);

  /** Runs a step. Cancelling the future cancels the tasks, and ends every session. */
  CompletableFuture<List<Outcome>> sendAsync(List<Request> tasks);

  /**
   * Runs a step that holds only the tasks in flight, and waits until it is over. Both callbacks run
   * on the step's own thread, and may block: no further task starts while they do.
   *
   * @param tasks makes the task for an instance's index, when its turn comes. What it throws is
   *     that instance's failure.
   * @param outcomes hears once of each instance, as it finishes, even after a cancellation. If it
   *     throws, it hears no more, and the step fails with {@link Reason#CANCELLED}.
   */
  void stream(IntFunction<Request> tasks, Consumer<Outcome> outcomes);

  /** Runs a step as {@link #stream} does. The future behaves as that of {@link #sendAsync} does. */
  CompletableFuture<Void> streamAsync(IntFunction<Request> tasks, Consumer<Outcome> outcomes);

  /**
   * Ends every session and erases its keys. The next step keys all instances again, with one PUB.
   *
   * @throws IllegalStateException if a step is running
   */
  void rekey();

  /** Ends every session. A running step ends too, with {@link Reason#CLOSED} for what is left. */
  @Override
  void close();

  /** What came of one instance's task: a response or a failure. */
  interface Outcome {
    /** Returns the instance's place in the target, from 0. */
    int index();

    /** Returns the instance as {@code HOST:PORT}. */
    String address();

    /** Returns where the keys of the instance's session came from. */
    Keying keying();

    /**
     * Returns the response. Its {@link Response#peer} is the member that answered.
     *
     * @throws GrapheneException the failure, if there is one
     */
    Response response();

    /** Returns why there is no response, which also says whether the task may have run. */
    Optional<GrapheneException> failure();

    /** Where a session's keys came from. */
    enum Keying {
      /** The PUB that this step sent to all. */
      SHARED,
      /** A PUB for this instance alone, since it missed the round or its session ran out. */
      RECOVERY,
      /** An earlier step. */
      REUSED,
      /** Nowhere: no handshake succeeded. */
      NONE
    }
  }

  /** Builds a fan-out. Nothing is required. */
  final class Builder {
    private final GrapheneClient.Builder client;
    private @Nullable Integer concurrency;
    private @Nullable Duration stepTimeout;

    private Builder(GrapheneClient.Builder client) {
      this.client = requireNonNull(client);
    }

    /**
     * Sets the most tasks in flight. The default is as many as would fill half of the heap if every
     * request and response had the largest body allowed, and at most 256.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public Builder concurrency(int tasks) {
      if (tasks < 1) {
        throw new IllegalArgumentException("the concurrency must be at least 1, not " + tasks);
      }
      this.concurrency = tasks;
      return this;
    }

    /**
     * Limits a whole step. What is unfinished by then fails with {@link Reason#DEADLINE_EXCEEDED}.
     * By default only each task has a deadline, which is counted from when its turn comes.
     */
    public Builder stepTimeout(Duration timeout) {
      this.stepTimeout = OutgoingRequest.checkTimeout(timeout);
      return this;
    }

    /**
     * Returns the fan-out. It connects when it has its first step.
     *
     * @throws IllegalStateException if the client has no target
     * @throws IllegalArgumentException if that has more than {@link #MAX_INSTANCES} addresses
     */
    public FanOut build() {
      ClientPlan plan = client.plan();
      int tasks = concurrency != null ? concurrency : Bounds.fitting(plan.settings().maxBody());
      return new FanOutRuntime(plan, Bounds.of(tasks, stepTimeout));
    }
  }
}
