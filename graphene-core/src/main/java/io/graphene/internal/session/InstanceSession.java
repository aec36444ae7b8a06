package io.graphene.internal.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A session as its instance keeps it. Connections on different threads meet here, so this is where
 * the at-most-once rule is kept. The ratchet belongs to the {@link SessionTable}, under its lock.
 */
public final class InstanceSession extends Session {
  // The next step, the first step past the window, and the handles of the steps between.
  private Ratchet near;
  private final Ratchet far;
  private final long[] handles = new long[Ratchet.WINDOW];

  private @Nullable Holder holder;
  private long lastRun;
  private long leaseEnd;

  /** The one connection that may dispatch a session's calls. */
  public interface Holder {
    /** Says, from any thread, that a newer connection has taken the session. */
    void superseded();
  }

  /** A session with the keys of its first connection, before a record has confirmed them. */
  public record Unconfirmed(InstanceSession session, ConnectionKeys keys) {
    /** Derives both from a handshake whose ACK leaves at {@code start}. */
    public static Unconfirmed of(Agreement agreement, long start) {
      Ratchet ratchet = new Ratchet(agreement.proposal().suite(), agreement.chains());
      try (Step first = ratchet.advance()) {
        return new Unconfirmed(new InstanceSession(agreement, start, ratchet), first.firstKeys());
      }
    }

    /** Erases the keys. */
    public void erase() {
      keys.close();
      session.erase();
    }
  }

  private InstanceSession(Agreement agreement, long start, Ratchet ratchet) {
    super(agreement, start);
    near = ratchet;
    far = ratchet.copy();
    leaseEnd = start;
    Arrays.setAll(handles, i -> nextHandle());
  }

  /** Returns the moment of an age that a frame gives, which may be absurdly far off. */
  public long timeOf(long ageMillis) {
    return start + Math.min(MILLISECONDS.toNanos(ageMillis), Long.MAX_VALUE / 4);
  }

  /** Records that a call is about to run. Returns false if it must not. */
  public synchronized boolean run(Holder from, long number) {
    if (!from.equals(holder)) {
      return false;
    }
    lastRun = Math.max(lastRun, number);
    return true;
  }

  /** Returns the highest call number that has run. */
  public synchronized long lastRun() {
    return lastRun;
  }

  /** Promises to keep the session for this long, and returns how long the promise now holds. */
  synchronized long lease(long now, long length) {
    long left = Math.max(leaseEnd - now, Math.min(length, timeLeft(now)));
    leaseEnd = now + left;
    return Math.max(0, left);
  }

  /** Returns whether the promise in its last answer still holds. */
  public synchronized boolean isLeased(long now) {
    return leaseEnd - now > 0;
  }

  /** Hands the session to a connection, or to none, and returns the one that had it. */
  synchronized @Nullable Holder handTo(@Nullable Holder next) {
    Holder previous = holder;
    holder = next;
    return previous;
  }

  synchronized boolean isHeldBy(Holder candidate) {
    return candidate.equals(holder);
  }

  long[] handles() {
    return handles.clone();
  }

  /** A RECON that proved itself. */
  record Claim(Step step, RecordCipher earlyKey) {}

  /**
   * Authenticates a RECON for one of the window's steps, then consumes that step and those before.
   *
   * @throws GrapheneException with {@link Reason#TAMPERED}, having changed nothing
   */
  Claim consume(Message.Recon recon) {
    Ratchet trial = near.copy();
    int used = 1;
    for (; handles[used - 1] != recon.key().handle(); used++) {
      trial.advance().close();
    }
    Step step = trial.advance();
    RecordCipher earlyKey = step.earlyKey(recon.random());
    try {
      // Authenticate first, or a forgery could move the window.
      Slice inside = earlyKey.open(Step.claim(recon.key(), recon.random()), Slice.of(recon.tag()));
      if (inside.length() > 0) {
        throw Reader.malformed("RECON's tag is too long");
      }
    } catch (GrapheneException e) {
      earlyKey.close();
      step.close();
      trial.close();
      throw e;
    }
    near.close();
    near = trial;
    for (int i = 0; i < handles.length; i++) {
      handles[i] = i + used < handles.length ? handles[i + used] : nextHandle();
    }
    return new Claim(step, earlyKey);
  }

  /** Erases the keys of a session that has been idle, and that no connection can still be using. */
  void eraseIdle() {
    Notary notary = notary();
    if (notary != null) {
      notary.erase();
    }
  }

  /** Erases the ratchet of a session that is not in the table. */
  public void erase() {
    near.close();
    far.close();
  }

  private long nextHandle() {
    long handle = far.sessionKey(0).handle();
    far.advance().close();
    return handle;
  }
}
