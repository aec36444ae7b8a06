package io.graphene.internal.session;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneException;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyRecord;
import org.jspecify.annotations.Nullable;

/** What both sides keep of a handshake. Times are nanoseconds on the monotonic clock. */
public abstract sealed class Session permits ClientSession, InstanceSession {
  private final Agreement.Summary agreement;
  private final @Nullable Notary notary;
  private volatile @Nullable LastPath lastPath;
  long start;

  Session(Agreement agreement, long start) {
    this.agreement = agreement.summary();
    this.notary = agreement.proposal().signed() ? new Notary(agreement, this.agreement) : null;
    this.start = start;
  }

  public final Agreement.Summary agreement() {
    return agreement;
  }

  public final SuiteSpec suite() {
    return agreement.proposal().suite();
  }

  public final KeyRecord peer() {
    return agreement.peer();
  }

  /** Returns the notary, unless calls are unsigned. */
  public final @Nullable Notary notary() {
    return notary;
  }

  /** Gives up what only calls need. The next call makes it again. Any thread may ask. */
  public final void rest() {
    if (notary != null) {
      notary.rest();
    }
  }

  /** Returns what the last connection over datagrams left for the next. */
  public final @Nullable LastPath lastPath() {
    return lastPath;
  }

  public final void remember(LastPath path) {
    lastPath = path;
  }

  /** Returns the session's age at a moment, in the milliseconds that frames carry. */
  public final long ageAt(long time) {
    return Math.max(0, NANOSECONDS.toMillis(time - start));
  }

  /** Returns how long the session has left, which is negative once it is over. */
  public final long timeLeft(long now) {
    return agreement.terms().lifetime().toNanos() - (now - start);
  }

  /**
   * Checks that neither side's key has been revoked.
   *
   * @throws GrapheneException if one has, or if that cannot be known
   */
  public final void checkStanding(KeyDirectory directory) {
    directory.checkStanding(peer().id());
    directory.checkStanding(agreement.own().id());
  }
}
