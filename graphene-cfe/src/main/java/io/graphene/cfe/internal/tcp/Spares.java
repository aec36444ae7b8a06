package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.cfe.internal.pool.Instance;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's connections made ahead of time: one for each instance to which RECONs are
 * frequent, so that the next saves a round trip. Nothing is sent on a spare until it is taken.
 */
final class Spares {
  /** Far less than an instance waits for an opening, or a firewall remembers a flow. */
  private static final long LIFE = MILLISECONDS.toNanos(500);

  private final RelayLoop loop;
  private final Map<Instance, Spare> spares = new HashMap<>();
  private final Map<Instance, Long> usedAt = new HashMap<>();

  Spares(RelayLoop loop) {
    this.loop = loop;
  }

  /** Returns a connection that is ready, if there is one. The caller must become its owner. */
  @Nullable Leg take(Instance instance) {
    Spare spare = spares.get(instance);
    if (spare == null || !spare.connected) {
      return null;
    }
    spares.remove(instance);
    return spare.leg;
  }

  /** Notes a RECON to an instance, and prepares for another if the last one was recent. */
  void used(Instance instance) {
    long now = System.nanoTime();
    if (usedAt.put(instance, now) != null && !spares.containsKey(instance)) {
      Spare spare = new Spare(instance, now);
      spares.put(instance, spare);
      loop.connect(
          instance.address(), spare.leg, () -> spare.connected = true, why -> spare.discard());
    }
  }

  void tick(long now) {
    usedAt.values().removeIf(time -> now - time > LIFE);
    for (Spare spare : List.copyOf(spares.values())) {
      if (now - spare.madeAt > LIFE) {
        spare.discard();
      }
    }
  }

  /** An instance never speaks first, so whatever happens on a spare is the end of it. */
  private final class Spare implements Leg.Owner {
    final Leg leg = new Leg(this);
    final Instance instance;
    final long madeAt;
    boolean connected;

    Spare(Instance instance, long madeAt) {
      this.instance = instance;
      this.madeAt = madeAt;
    }

    void discard() {
      spares.remove(instance, this);
      leg.abort();
    }

    @Override
    public void read(Leg from, ByteBuf bytes) {
      bytes.release();
      discard();
    }

    @Override
    public void inputEnded(Leg from) {
      discard();
    }
  }
}
