package io.graphene.internal.session;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An instance's sessions, in memory and bounded. It is safe for many threads. */
public final class SessionTable {
  /** How long each answer promises that its session will be kept. */
  public static final Duration LEASE = Duration.ofSeconds(10);

  /** How many sessions one call of {@link #restIdle} packs, so that calls need not wait for it. */
  private static final int REST_BATCH = 128;

  private final int capacity;
  // A third of a HashMap's size. Handles are pseudorandom, so they need no hashing.
  private final LongObjectMap<InstanceSession> byHandle = new LongObjectHashMap<>(64, 0.75f);

  // Sessions with no connection, the longest idle first.
  private final Set<InstanceSession> idle = new LinkedHashSet<>();

  // Those of them that have yet to be put to rest.
  private final Set<InstanceSession> awake = new LinkedHashSet<>();

  private int size;
  private volatile boolean draining;

  // What held a drain up when it last asked, which saves a scan at each asking.
  private @Nullable InstanceSession lastLeased;

  /**
   * What a RECON gives.
   *
   * @param ack tells the client {@code lastRun}: later calls did not run, and no longer can
   */
  public record Resumed(
      InstanceSession session,
      RecordCipher earlyKey,
      ConnectionKeys keys,
      long lastRun,
      Message.Ack ack) {}

  /** Creates a table for this many sessions. */
  public SessionTable(int capacity) {
    this.capacity = capacity;
  }

  /** Returns whether {@link #add} would succeed now. */
  public synchronized boolean hasRoom(long now) {
    return size < capacity || evictable(now) != null;
  }

  /** Keeps a session, in place of the longest idle one if need be. Returns false if it is full. */
  public synchronized boolean add(InstanceSession session, InstanceSession.Holder by, long now) {
    if (size >= capacity) {
      InstanceSession victim = evictable(now);
      if (victim == null) {
        return false;
      }
      remove(victim);
    }
    insert(session, by);
    return true;
  }

  /** Replaces a session with its renewal. Returns false if the connection has lost it. */
  public synchronized boolean renew(
      InstanceSession old, InstanceSession renewed, InstanceSession.Holder by) {
    if (!old.isHeldBy(by)) {
      return false;
    }
    remove(old);
    insert(renewed, by);
    return renewed.run(by, old.lastRun());
  }

  /**
   * Gives a session to the connection that sent a RECON. In one step it consumes the session key
   * and stops the older connection from running any more calls.
   *
   * @return null if no live session has that key
   * @throws GrapheneException with {@link Reason#TAMPERED} if the sender does not hold the session
   */
  public @Nullable Resumed resume(Message.Recon recon, InstanceSession.Holder by, long now) {
    InstanceSession session;
    InstanceSession.Claim claim;
    InstanceSession.Holder previous;
    long lastRun;
    synchronized (this) {
      session = byHandle.get(recon.key().handle());
      if (session == null || session.timeLeft(now) <= 0) {
        return null;
      }
      long[] before = session.handles();
      claim = session.consume(recon);
      unindex(before);
      index(session);
      idle.remove(session);
      awake.remove(session);
      previous = session.handTo(by);
      lastRun = session.lastRun();
    }
    if (previous != null) {
      previous.superseded();
    }
    try (Step step = claim.step()) {
      byte[] random = Secret.randomBytes(Message.RANDOM);
      ConnectionKeys keys = step.fullKeys(recon.random(), random);
      Slice answer = keys.fromInstance().seal(random, new Writer().number(lastRun).view());
      return new Resumed(session, claim.earlyKey(), keys, lastRun, new Message.Ack(answer.copy()));
    }
  }

  /** Takes a session back from a connection that has ended, and forgets it if asked to. */
  public synchronized void release(
      InstanceSession session, InstanceSession.Holder by, boolean forget) {
    if (!session.isHeldBy(by)) {
      return;
    }
    session.handTo(null);
    if (forget) {
      remove(session);
    } else {
      idle.add(session);
      awake.add(session);
    }
  }

  /** Returns the lease to put in an answer, in milliseconds. It does not grow during a drain. */
  public long lease(InstanceSession session, long now) {
    return NANOSECONDS.toMillis(session.lease(now, draining ? 0 : LEASE.toNanos()));
  }

  /** Stops leases from growing. */
  public void drain() {
    draining = true;
  }

  public boolean isDraining() {
    return draining;
  }

  /** Returns whether no session has a connection or a lease, so that stopping breaks no promise. */
  public synchronized boolean isQuiet(long now) {
    if (idle.size() < size
        || (lastLeased != null && idle.contains(lastLeased) && lastLeased.isLeased(now))) {
      return false;
    }
    lastLeased =
        idle.stream().filter(session -> session.isLeased(now)).reduce((a, b) -> b).orElse(null);
    return lastLeased == null;
  }

  /** Erases the idle sessions that are over. Open connections watch their own. */
  public synchronized void expire(long now) {
    idle.stream().filter(session -> session.timeLeft(now) <= 0).toList().forEach(this::remove);
  }

  /** Shrinks some idle sessions whose leases have run out, and returns whether more may be due. */
  public boolean restIdle(long now) {
    List<InstanceSession> quiet;
    synchronized (this) {
      quiet = awake.stream().takeWhile(each -> !each.isLeased(now)).limit(REST_BATCH).toList();
      quiet.forEach(awake::remove);
    }
    quiet.forEach(Session::rest);
    return quiet.size() == REST_BATCH;
  }

  /** Erases every idle session. */
  public synchronized void clear() {
    List.copyOf(idle).forEach(this::remove);
  }

  public synchronized int size() {
    return size;
  }

  /** Returns how many sessions have a connection. */
  public synchronized int connected() {
    return size - idle.size();
  }

  private @Nullable InstanceSession evictable(long now) {
    InstanceSession oldest = idle.isEmpty() ? null : idle.iterator().next();
    return oldest == null || oldest.isLeased(now) ? null : oldest;
  }

  private void insert(InstanceSession session, InstanceSession.Holder by) {
    session.handTo(by);
    index(session);
    size++;
  }

  private void remove(InstanceSession session) {
    session.handTo(null);
    unindex(session.handles());
    if (idle.remove(session) && !awake.remove(session)) {
      session.eraseIdle();
    }
    session.erase();
    size--;
  }

  private void index(InstanceSession session) {
    for (long handle : session.handles()) {
      byHandle.put(handle, session);
    }
  }

  private void unindex(long[] handles) {
    for (long handle : handles) {
      byHandle.remove(handle);
    }
  }
}
