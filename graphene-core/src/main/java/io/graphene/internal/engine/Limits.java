package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.Reason;
import io.graphene.internal.log.Text;
import io.graphene.internal.wire.Refusal;

/** Bounds and timeouts that both sides count on. Times are in nanoseconds. */
public final class Limits {
  /** The default for the largest body of a request or response, in bytes. */
  public static final int DEFAULT_MAX_BODY = 16 << 20;

  /** How often a transport calls {@link Connection#tick}. */
  public static final long TICK = MILLISECONDS.toNanos(500);

  /** Calls in flight on one connection. The client holds any more back. */
  static final int CALLS_IN_FLIGHT = 1024;

  /** Calls that a client holds, waiting or in flight. */
  public static final int CALLS_HELD = 100_000;

  /** The bytes that one kind of queue may hold for peers that have yet to authenticate. */
  public static final long STRANGERS_BYTES =
      Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** From opening a connection until it is authenticated. */
  static final long HANDSHAKE = SECONDS.toNanos(10);

  /** How long an instance waits for a silent client, or for one that does not read. */
  static final long CLIENT_SILENCE = SECONDS.toNanos(45);

  private Limits() {}

  /**
   * Returns a limit on bodies after checking it.
   *
   * @throws IllegalArgumentException unless it is from 0 to 1 GiB
   */
  public static int checkMaxBody(int bytes) {
    return (int) inRange("the body limit in bytes", bytes, 0, 1 << 30);
  }

  /**
   * Returns a setting after checking it.
   *
   * @throws IllegalArgumentException if it is out of range
   */
  public static long inRange(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + " must be from " + least + " to " + most + ", not " + value);
    }
    return value;
  }

  /** Returns the refusal of a body that is past its limit. */
  public static Refusal tooLarge(String what, long length, int limit) {
    return new Refusal(
        Reason.TOO_LARGE,
        "the " + what + " of " + length + " bytes is past the limit of " + Text.size(limit));
  }
}
