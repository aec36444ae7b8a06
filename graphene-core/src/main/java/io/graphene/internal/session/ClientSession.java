package io.graphene.internal.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Slice;
import java.util.concurrent.ThreadLocalRandom;

/** A session as its client keeps it. It belongs to one thread. */
public final class ClientSession extends Session {
  /** Time for a flight to reach the instance before a promise of the instance's runs out. */
  private static final long MARGIN = SECONDS.toNanos(2);

  private final Ratchet ratchet;
  private final long renewWithLeft;
  private int unanswered;
  private long lastCall;
  private long leaseEnd;

  /**
   * Starts a session.
   *
   * @param start when the ACK arrived. That is after the instance's own start, so a deadline
   *     counted from here can only come early there, never late.
   */
  public ClientSession(Agreement agreement, long start) {
    super(agreement, start);
    ratchet = new Ratchet(suite(), agreement.chains());
    leaseEnd = start;
    // The jitter keeps clients that arrived together from renewing together.
    long tenth = agreement.terms().lifetime().toNanos() / 10;
    renewWithLeft = MARGIN + tenth + ThreadLocalRandom.current().nextLong(tenth);
  }

  /** Returns the keys of the handshake's own connection. Call it once, first. */
  public ConnectionKeys firstKeys() {
    try (Step step = ratchet.advance()) {
      return step.firstKeys();
    }
  }

  /** Uses up a step, whether or not an answer will come. */
  public Reconnection reconnect() {
    unanswered++;
    return new Reconnection(ratchet.sessionKey(agreement().terms().route()), ratchet.advance());
  }

  /** Returns whether the instance could still accept a RECON or a call. */
  public boolean isUsable(long now) {
    return unanswered < Ratchet.WINDOW && timeLeft(now) > MARGIN / 2;
  }

  /** Returns whether it is time for a new handshake. */
  public boolean isDueForRenewal(long now) {
    return timeLeft(now) < renewWithLeft;
  }

  /** Returns a call number that this session has never used. */
  public long nextCall() {
    return ++lastCall;
  }

  /** Goes on numbering calls from where the session that this one renews left off. */
  public void succeed(ClientSession old) {
    lastCall = old.lastCall;
  }

  /** Takes in the lease on the answer to a message that was sent at {@code sentAt}. */
  public void extendLease(long sentAt, long leaseMillis) {
    long end = sentAt + MILLISECONDS.toNanos(Math.min(leaseMillis, Integer.MAX_VALUE)) - MARGIN;
    if (end - leaseEnd > 0) {
      leaseEnd = end;
    }
  }

  /** Stops relying on the lease, after a sign that the instance may be gone. */
  public void doubtLease() {
    leaseEnd = start;
  }

  /** Returns whether the instance has promised to keep the session until after now. */
  public boolean isLeased(long now) {
    return leaseEnd - now > 0;
  }

  /** Moves the start back, if the instance's word shows that the ACK was slow to arrive. */
  public void learnAge(long now, long ageMillis) {
    long age = MILLISECONDS.toNanos(Math.min(ageMillis, agreement().terms().lifetime().toMillis()));
    if (age > now - start) {
      start = now - age;
    }
  }

  /** Erases the ratchet. A connection that is still open can go on. */
  public void retire() {
    unanswered = Ratchet.WINDOW;
    ratchet.close();
  }

  /** What the instance's ACK to a RECON gives. */
  public record Resumed(ConnectionKeys keys, long lastRun) {}

  /** One RECON, waiting for its ACK. */
  public final class Reconnection implements AutoCloseable {
    private final Step step;
    private final RecordCipher earlyKey;
    private final Message.Recon recon;

    private Reconnection(SessionKey key, Step step) {
      byte[] random = Secret.randomBytes(Message.RANDOM);
      byte[] claim = Step.claim(key, random);
      this.step = step;
      this.earlyKey = step.earlyKey(random);
      this.recon =
          new Message.Recon(
              key, random, earlyKey.seal(claim, Slice.EMPTY).from(claim.length).copy());
    }

    public Message.Recon recon() {
      return recon;
    }

    /** Returns the key for records that travel with the RECON. The caller must close it. */
    public RecordCipher earlyKey() {
      return earlyKey;
    }

    /** Authenticates the ACK. */
    public Resumed finish(Message.Ack ack) {
      Reader in = new Reader(ack.answer());
      byte[] random = in.raw(Message.RANDOM);
      ConnectionKeys keys = step.fullKeys(recon.random(), random);
      long lastRun = new Reader(keys.fromInstance().open(random, in.rest())).whole(Reader::number);
      unanswered = 0;
      return new Resumed(keys, lastRun);
    }

    @Override
    public void close() {
      step.close();
    }
  }
}
