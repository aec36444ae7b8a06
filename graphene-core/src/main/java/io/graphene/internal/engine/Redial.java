package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Decides where and when a client connects next, and when it stops trying. */
final class Redial {
  private static final int ROUNDS = 5;
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(25);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(1);
  private static final long RESTART = SECONDS.toNanos(5);
  private static final long FIRST_MOVE = SECONDS.toNanos(10);
  private static final long LAST_MOVE = SECONDS.toNanos(640);

  private final int addresses;
  private int address;
  private int failures;
  private long notBefore;
  private @Nullable GrapheneException lastFailure;
  private long moveEvery;
  private long moveAt;
  private boolean served;
  private long failingSince;
  private long hintedAt;

  Redial(int addresses, long now) {
    this.addresses = addresses;
    this.notBefore = now;
    this.hintedAt = now - LONGEST_PAUSE;
  }

  int address() {
    return address;
  }

  /** Returns how long to wait before connecting, which is not positive if the time has come. */
  long pause(long now) {
    return notBefore - now;
  }

  /** Returns why the last attempt failed, unless one has succeeded since. */
  @Nullable GrapheneException lastFailure() {
    return lastFailure;
  }

  /** Has the next connection go to the next address. */
  void skip() {
    address = (address + 1) % addresses;
  }

  /** Returns, at most once a second, whether to leave an instance whose target is down. */
  boolean mayTryElsewhere(long now) {
    if (now - hintedAt < LONGEST_PAUSE) {
      return false;
    }
    hintedAt = now;
    return true;
  }

  /** Notes that an instance answered a call. */
  void served() {
    served = true;
    startAfresh();
  }

  /** Notes that no call waits, so that the next one is owed an attempt at every address. */
  void rest() {
    failures = 0;
  }

  /** Forgets the failures so far. */
  void startAfresh() {
    failures = 0;
    lastFailure = null;
  }

  /** Notes a failed attempt, and returns whether the calls that wait should fail with it. */
  boolean failed(GrapheneException why, long now) {
    if (lastFailure == null) {
      failingSince = now;
    }
    lastFailure = why;
    failures++;
    skip();
    int round = failures / addresses;
    // A service that was there a moment ago is most likely restarting.
    boolean restarting = served && rounds(why.reason()) == ROUNDS && now - failingSince < RESTART;
    boolean giveUp = round >= rounds(why.reason()) && !restarting;
    if (failures % addresses == 0) {
      notBefore = now + jitter(Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(round - 1, 10)));
    }
    if (giveUp) {
      failures = 0;
      notBefore = now + jitter(FIRST_PAUSE);
    }
    return giveUp;
  }

  /** Spreads out the clients that lost their connections at the same moment. */
  void cut(long now) {
    notBefore = now + ThreadLocalRandom.current().nextLong(FIRST_PAUSE);
  }

  /**
   * Notes that an instance went away. A restarted instance has no sessions and would get none, so
   * the clients that were pushed elsewhere move again, at growing intervals, until load is even.
   */
  void displaced(long now) {
    moveEvery = FIRST_MOVE;
    moveAt = now + jitter(moveEvery);
  }

  /** Returns, once for each interval, whether it is time to make a new session elsewhere. */
  boolean isTimeToMove(long now) {
    if (moveEvery == 0 || now - moveAt < 0) {
      return false;
    }
    moveEvery = moveEvery < LAST_MOVE ? moveEvery * 2 : 0;
    moveAt = now + jitter(Math.max(moveEvery, FIRST_MOVE));
    return true;
  }

  private static int rounds(Reason reason) {
    return switch (reason) {
      // The service is there and says "not now", so each call's deadline decides.
      case DRAINING, OVERLOADED -> Integer.MAX_VALUE;
      case UNREACHABLE, CONNECTION_LOST, SESSION_EXPIRED, CLOSED -> ROUNDS;
      // Once more, with a sealing key that has been looked up again.
      case WRONG_SERVER, TAMPERED -> 2;
      default -> 1;
    };
  }

  private static long jitter(long time) {
    return time / 2 + ThreadLocalRandom.current().nextLong(time / 2);
  }
}
