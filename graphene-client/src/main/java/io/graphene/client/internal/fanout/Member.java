package io.graphene.client.internal.fanout;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.FanOut.Outcome.Keying;
import io.graphene.client.internal.ClientPlan;
import io.graphene.internal.call.Failures;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.LoopClient;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The client of one instance, from one round until its keys are dropped. Its engine is an ordinary
 * one, so recovery and the at-most-once rule are the engine's. It is safe for many threads.
 */
final class Member {
  final int index;
  private final Address address;
  private final ClientPlan plan;
  private final CompletableFuture<Boolean> keyedByRound = new CompletableFuture<>();
  private volatile Keying keying = Keying.NONE;
  private volatile @Nullable GrapheneException closedFor;
  private @Nullable LoopClient transport;
  private CompletableFuture<Void> gone = completedFuture(null);

  Member(ClientPlan plan, int index) {
    this.index = index;
    this.address = plan.addresses().get(index);
    this.plan = plan.only(address, new Handshakes(plan.settings().events()));
  }

  /** Sends the round's PUB, takes over this share of it, and tells whether it keyed a session. */
  synchronized CompletableFuture<Boolean> open(Initiator share) {
    if (closedFor != null) {
      share.erase();
      return completedFuture(false);
    }
    LoopClient opened = plan.transport();
    transport = opened;
    opened.execute(() -> opened.engine().openWith(share));
    return keyedByRound;
  }

  /** Returns whether a new step can use the session that it has, and notes that it does. */
  boolean reuse() {
    if (closedFor != null) {
      return false;
    }
    keying = Keying.REUSED;
    return true;
  }

  /** Has its engine check the standing of its keys now. */
  synchronized void tickNow() {
    if (transport != null) {
      transport.tickNow();
    }
  }

  /** Returns why it was closed, if it was. */
  @Nullable GrapheneException closedFor() {
    return closedFor;
  }

  /** Sends a task, once it has been opened or closed. The future never fails. */
  synchronized CompletableFuture<Outcome> call(Request task) {
    GrapheneException closed = closedFor;
    return closed != null
        ? completedFuture(failed(closed))
        : requireNonNull(transport)
            .engine()
            .submit((OutgoingRequest) task, null)
            .handle(this::outcome);
  }

  /** Returns the outcome of a task that got no response. */
  Outcome failed(GrapheneException why) {
    return new OutcomeValue(index, address.toString(), keying, null, why);
  }

  /** Ends the session, and fails any task for this reason. Only the first reason counts. */
  synchronized void close(GrapheneException why) {
    if (closedFor == null) {
      closedFor = why;
      if (transport != null) {
        gone = transport.close();
        transport = null;
      }
    }
  }

  /** Returns what completes when the sockets of a closed member are gone. */
  synchronized CompletableFuture<Void> gone() {
    return gone;
  }

  private Outcome outcome(@Nullable Response response, @Nullable Throwable failure) {
    if (failure == null) {
      return new OutcomeValue(index, address.toString(), keying, response, null);
    }
    GrapheneException why = Failures.typed(failure);
    GrapheneException closed = closedFor;
    // The engine knows only that it was closed, and whether the task had left by then.
    return failed(
        why.reason() == Reason.CLOSED && closed != null
            ? new GrapheneException(
                closed.reason(), closed.getMessage(), why.mayHaveRun(), closed.getCause())
            : why);
  }

  /** Tells the round's handshake from later ones, and passes every event on. */
  private final class Handshakes implements EventListener {
    private final EventListener next;

    Handshakes(EventListener next) {
      this.next = next;
    }

    @Override
    public void handshake(@Nullable Reason failure) {
      if (failure == null) {
        keying = keyedByRound.isDone() ? Keying.RECOVERY : Keying.SHARED;
      }
      next.handshake(failure);
      keyedByRound.complete(failure == null);
    }

    @Override
    public void reconnection(boolean resumed) {
      next.reconnection(resumed);
    }

    @Override
    public void call(long nanos, @Nullable Reason failure) {
      next.call(nanos, failure);
    }

    @Override
    public void connectionEnded(Reason reason) {
      next.connectionEnded(reason);
    }
  }
}
