package io.graphene.internal.datagram;

/** NewReno and pacing, as in RFC 9002 section 7. */
final class Congestion {
  private static final long FIRST_WINDOW = 10 * Packet.MAX;
  private static final long LEAST_WINDOW = 2 * Packet.MAX;
  private static final double PACING_GAIN = 1.25;

  private long window = FIRST_WINDOW;
  private long threshold = Long.MAX_VALUE;
  private long inFlight;
  private long grownBy;
  // Records up to these numbers were sent before the last reduction, or while the window was used.
  private long recoveryEnd = -1;
  private long limitedUpTo = -1;
  private long lastSent = -1;
  private double tokens = FIRST_WINDOW;
  private long refilledAt;

  Congestion(long now) {
    refilledAt = now;
  }

  boolean hasRoom() {
    return inFlight < window;
  }

  /** Returns how long until the pacer lets a full datagram go, which is 0 if it does now. */
  long pause(long now, long roundTrip) {
    double rate = (window < threshold ? 2 : PACING_GAIN) * window / roundTrip;
    // Timers are no finer than a millisecond, so that much may leave in one burst.
    double burst = Math.max(FIRST_WINDOW, rate * Recovery.GRANULARITY);
    tokens = Math.min(burst, tokens + rate * (now - refilledAt));
    refilledAt = now;
    if (tokens >= Packet.MAX) {
      return 0;
    }
    limitedUpTo = lastSent;
    return 1 + (long) ((Packet.MAX - tokens) / rate);
  }

  void sent(long number, int size) {
    inFlight += size;
    tokens = Math.max(0, tokens - size);
    lastSent = number;
    if (2 * inFlight >= window) {
      limitedUpTo = number;
    }
  }

  void acknowledged(long number, int size) {
    inFlight -= size;
    if (number <= recoveryEnd || number > limitedUpTo) {
      return;
    }
    if (window < threshold) {
      window += size;
    } else if ((grownBy += size) >= window) {
      grownBy -= window;
      window += Packet.MAX;
    }
  }

  void lost(long number, int size) {
    inFlight -= size;
    if (number > recoveryEnd) {
      recoveryEnd = lastSent;
      window = Math.max(LEAST_WINDOW, window / 2);
      threshold = window;
      grownBy = 0;
    }
  }

  /** Takes persistent congestion. */
  void collapse() {
    window = LEAST_WINDOW;
  }
}
