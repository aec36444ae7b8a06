package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.cfe.internal.pool.Instance;
import io.graphene.cfe.internal.pool.Pool;
import io.graphene.internal.call.Failures;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds an instance for one opening, one attempt at a time, on the client's event loop. */
abstract sealed class Placement permits PubPlacement, ReconPlacement {
  /** How long an attempt has before it is overdue. */
  private static final long ATTEMPT = SECONDS.toNanos(3);

  final Arrival arrival;
  final Pool pool;
  private final String id;
  private @Nullable Attempt attempt;
  private boolean cancelled;

  Placement(Arrival arrival, Message.Opening opening) {
    this.arrival = arrival;
    this.pool = arrival.loop.pool;
    this.id = opening.connectionId();
  }

  /** Makes the first attempt. */
  abstract void start();

  /** Hears that an attempt has its connection. */
  abstract void connected(Attempt attempt);

  /** Takes what the instance says before the attempt is settled, without keeping the buffer. */
  abstract void heard(Attempt attempt, ByteBuf bytes);

  /** Hears that an attempt is taking long. It goes on unless another is made. */
  abstract void overdue(Attempt attempt);

  /** Hears that an attempt has failed. */
  abstract void failed(Attempt attempt, String why);

  final String id() {
    return id;
  }

  final void tick(long now) {
    if (attempt != null && now - attempt.startedAt > ATTEMPT) {
      overdue(attempt);
    }
  }

  final void cancel() {
    cancelled = true;
    drop();
  }

  /** Starts an attempt, in place of any that is under way. */
  final void dial(Instance instance) {
    drop();
    Attempt next = new Attempt(instance);
    attempt = next;
    arrival.loop.connect(instance.address(), next.leg, next::connect, next::fail);
  }

  /** Dials the instance that probes turn up, and runs {@code none} if they show there is none. */
  final void dialWhenFound(CompletableFuture<Optional<Instance>> search, Runnable none) {
    drop();
    var _ =
        search.whenCompleteAsync(
            (found, failure) -> {
              if (cancelled) {
                return;
              }
              if (failure == null) {
                found.ifPresentOrElse(this::dial, none);
              } else {
                GrapheneException why = Failures.typed(failure);
                arrival.refuse(why.reason(), why.getMessage());
              }
            },
            arrival.client.channel().eventLoop());
  }

  /** Settles on an instance. The buffer, which passes on, holds what it has said so far. */
  final void settle(Instance instance, Leg leg, ByteBuf said) {
    attempt = null;
    arrival.splice(id(), leg, instance, said);
  }

  private void drop() {
    Attempt dropped = attempt;
    attempt = null;
    if (dropped != null) {
      dropped.leg.abort();
    }
  }

  /** One connection to one instance. Once it is dropped, nothing that it does is heard. */
  final class Attempt implements Leg.Owner {
    final Instance instance;
    final Leg leg = new Leg(this);
    private final long startedAt = System.nanoTime();

    private Attempt(Instance instance) {
      this.instance = instance;
    }

    void connect() {
      if (isCurrent()) {
        connected(this);
      }
    }

    void fail(String why) {
      if (isCurrent()) {
        drop();
        failed(this, why);
      }
    }

    @Override
    public void read(Leg from, ByteBuf bytes) {
      try {
        if (isCurrent()) {
          heard(this, bytes);
        }
      } catch (GrapheneException e) {
        fail(e.getMessage());
      } finally {
        bytes.release();
      }
    }

    @Override
    public void inputEnded(Leg from) {
      fail("it closed the connection without an answer");
    }

    private boolean isCurrent() {
      return equals(attempt);
    }
  }
}
