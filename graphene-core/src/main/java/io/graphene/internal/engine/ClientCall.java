package io.graphene.internal.engine;

import io.graphene.Response;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.wire.Refusal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call, over all of the attempts that it takes. It belongs to the engine's thread. */
final class ClientCall {
  final OutgoingRequest request;
  final @Nullable StreamEnd stream;
  final CompletableFuture<Response> result = new CompletableFuture<>();
  final long startedAt;
  final Duration timeout;
  final long deadline;
  private final int hash = ThreadLocalRandom.current().nextInt();

  /** Withdraws the call from the connection that has it. */
  @Nullable Consumer<Refusal> withdraw;

  /** The number under which it last left, if that attempt may have run; otherwise 0. */
  long number;

  /** How many earlier attempts may have run. Only an idempotent call has any. */
  int repeats;

  /** Whether it has been sent again because the instance misjudged its deadline. */
  boolean corrected;

  volatile boolean settled;

  ClientCall(OutgoingRequest request, @Nullable StreamEnd stream, Duration timeout, long now) {
    this.request = request;
    this.stream = stream;
    this.startedAt = now;
    this.timeout = timeout;
    this.deadline = now + timeout.toNanos();
  }

  /** The JVM takes longer over an object's first identity hash than over a small call's records. */
  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  boolean mayHaveRun() {
    return number != 0 || repeats > 0;
  }
}
