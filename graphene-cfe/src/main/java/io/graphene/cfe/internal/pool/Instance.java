package io.graphene.cfe.internal.pool;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cfe.FrontEnd.InstanceStatus;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.wire.Message;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.event.Level;

/**
 * One address, and what its probes have shown. The public methods are safe for many threads; all
 * else belongs to the pool's thread.
 */
public final class Instance {
  private static final ThrottledLog CHANGES = new ThrottledLog(Instance.class);
  private static final ThrottledLog UNSENT = new ThrottledLog(Instance.class);

  /** It is down after this many missed probes in a row, which also span {@link #LEAST_OUTAGE}. */
  private static final int MISSES = 3;

  private static final long LEAST_OUTAGE = SECONDS.toNanos(1);

  /** No session outlives this without a connection. */
  private static final long SESSION_LIFE = HOURS.toNanos(1);

  final Schedule probes;
  private final InetSocketAddress address;
  private final AtomicInteger connections = new AtomicInteger();
  private volatile State state = State.DOWN;
  private volatile boolean listed = true;
  private volatile boolean used;
  private long route;
  private long answeredAt;
  private long neededAt;
  private long missingSince;
  private int misses;
  private boolean givenUp;

  Instance(InetSocketAddress address, long now) {
    this.address = address;
    this.probes = new Schedule(now);
    this.neededAt = now;
  }

  public InetSocketAddress address() {
    return address;
  }

  /** Counts a connection that is relayed here. */
  public void opened() {
    connections.incrementAndGet();
    used = true;
  }

  /** Counts the end of one. */
  public void closed() {
    connections.decrementAndGet();
  }

  /** Returns what to show an operator. */
  public InstanceStatus status() {
    return new InstanceStatus(toString(), state, listed, connections.get());
  }

  @Override
  public String toString() {
    return Address.of(address).toString();
  }

  State state() {
    return state;
  }

  long route() {
    return route;
  }

  boolean isListed() {
    return listed;
  }

  /** Returns whether its last probe was missed. */
  boolean isSuspect() {
    return misses > 0;
  }

  boolean hasAnsweredSince(long time) {
    return state != State.DOWN && answeredAt - time >= 0;
  }

  void list(boolean onList) {
    if (listed != onList) {
      listed = onList;
      String change = onList ? "is back on the list" : "left the list, and keeps its sessions";
      CHANGES.log(Level.INFO, () -> "instance " + this + " " + change);
    }
  }

  /** Returns whether it has left the list and can have no session that anyone will ask for. */
  boolean isForgettable(long now) {
    if (listed || used || connections.get() > 0) {
      used = false;
      neededAt = now;
    }
    return !listed && (givenUp || now - neededAt > SESSION_LIFE);
  }

  /** Takes a probe's answer, and returns whether that changes where connections go. */
  boolean answered(Message.Exp answer, long now) {
    State told =
        switch (answer.health()) {
          case READY -> State.READY;
          case DRAINING -> State.DRAINING;
          case NOT_READY -> State.NOT_READY;
        };
    if (told != state) {
      String words =
          switch (answer.health()) {
            case READY -> "ready";
            case DRAINING -> "draining";
            case NOT_READY -> "not ready, and gets no new sessions";
          };
      CHANGES.log(Level.INFO, () -> "instance " + this + " is " + words);
    }
    boolean changed = told != state || answer.route() != route || misses > 0;
    state = told;
    route = answer.route();
    answeredAt = now;
    misses = 0;
    givenUp = false;
    probes.finish(true);
    return changed;
  }

  /** Takes a probe's failure, and returns whether that changes where connections go. */
  boolean missed(GrapheneException why, long now) {
    if (why.reason() == Reason.OVERLOADED) {
      UNSENT.log(Level.WARN, () -> "cannot probe " + this + ": " + why.getMessage());
      probes.finish(false);
      return false;
    }
    if (givenUp) {
      probes.finish(true);
      return false;
    }
    if (misses++ == 0) {
      missingSince = now;
    }
    givenUp = misses >= MISSES && now - missingSince >= LEAST_OUTAGE;
    if (givenUp) {
      // After a drain, or off the list, its going is what the operator asked for.
      Level level = state == State.DRAINING || !listed ? Level.INFO : Level.WARN;
      CHANGES.log(level, () -> "instance " + this + " is down: " + why.getMessage());
      state = State.DOWN;
    }
    probes.finish(givenUp);
    return givenUp || misses == 1;
  }
}
