package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.wire.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The calls that a client holds. It bounds them, watches their deadlines, and ends each once. */
final class CallLedger {
  // Each wake-up scans the calls, so deadlines that fall close together share one.
  private static final long DEADLINE_GRAIN = MILLISECONDS.toNanos(5);

  private final ClientSettings settings;
  private final Network network;
  private final AtomicInteger held = new AtomicInteger();
  private final Set<ClientCall> calls = new LinkedHashSet<>();

  CallLedger(ClientSettings settings, Network network) {
    this.settings = settings;
    this.network = network;
  }

  /** Makes room for a call, on any thread, or fails it and returns false. */
  boolean admit(ClientCall call) {
    Refusal why;
    if (call.request.body().length > settings.maxBody()) {
      why = Limits.tooLarge("request", call.request.body().length, settings.maxBody());
    } else if (held.incrementAndGet() <= Limits.CALLS_HELD) {
      return true;
    } else {
      held.decrementAndGet();
      why =
          new Refusal(
              Reason.OVERLOADED, "the client holds its limit of " + Limits.CALLS_HELD + " calls");
    }
    // A stream's owner hears of everything on the network's thread.
    Executor where = call.stream == null ? Runnable::run : network;
    where.execute(() -> report(call, why.toException(false)));
    return false;
  }

  /** Starts watching a call that was admitted. */
  void add(ClientCall call) {
    calls.add(call);
    network.wakeAt(call.deadline);
  }

  /** Returns the calls whose deadlines have passed, and asks to be woken for the next. */
  List<ClientCall> overdue(long now) {
    List<ClientCall> late = new ArrayList<>();
    for (ClientCall call : calls) {
      if (call.deadline - now <= 0) {
        late.add(call);
      } else {
        network.wakeAt(now + Math.max(call.deadline - now, DEADLINE_GRAIN));
      }
    }
    return late;
  }

  void complete(ClientCall call, Response response) {
    if (settle(call, null)) {
      call.result.complete(response);
    }
  }

  void fail(ClientCall call, GrapheneException why) {
    if (settle(call, why.reason())) {
      report(
          call,
          new GrapheneException(why.reason(), why.getMessage(), call.mayHaveRun(), why.getCause()));
    }
  }

  void failUnknown(ClientCall call, String how, @Nullable Throwable cause) {
    fail(
        call,
        new GrapheneException(
            Reason.OUTCOME_UNKNOWN, "the call may or may not have run: " + how, cause));
  }

  void failAll(GrapheneException why) {
    List.copyOf(calls).forEach(call -> fail(call, why));
  }

  private boolean settle(ClientCall call, @Nullable Reason failure) {
    if (call.settled) {
      return false;
    }
    call.settled = true;
    calls.remove(call);
    held.decrementAndGet();
    settings.events().call(network.now() - call.startedAt, failure);
    return true;
  }

  private static void report(ClientCall call, GrapheneException failure) {
    if (call.stream != null) {
      call.stream.closed(failure);
    }
    call.result.completeExceptionally(failure);
  }
}
