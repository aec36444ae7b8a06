package io.graphene.internal.datagram;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.mux.Ranges;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Round trips, loss detection and probe timeouts, as in RFC 9002 sections 5 and 6. */
final class Recovery {
  static final long GRANULARITY = MILLISECONDS.toNanos(1);

  private static final long FIRST_GUESS = MILLISECONDS.toNanos(333);
  private static final long LONGEST_BACKOFF = SECONDS.toNanos(1);
  private static final int REORDERING = 3;

  private final SendGroups groups;
  private final Deque<Sent> inFlight = new ArrayDeque<>(2);
  private Congestion congestion;
  private boolean measured;
  private long smoothed = FIRST_GUESS;
  private long variation = FIRST_GUESS / 2;
  private long latest;
  private long least = Long.MAX_VALUE;
  private long highestAcked = -1;
  private long lastSentAt;
  private int timeouts;

  /** A record that wants an acknowledgement. */
  record Sent(long number, long at, int size, List<SendGroups.Piece> pieces) {}

  Recovery(SendGroups groups, long now) {
    this.groups = groups;
    this.congestion = new Congestion(now);
  }

  Congestion congestion() {
    return congestion;
  }

  long roundTrip() {
    return smoothed;
  }

  /** Returns how many timeouts in a row have had no answer. */
  int timeouts() {
    return timeouts;
  }

  /** Starts from a round trip that a handshake or an earlier connection suggests. */
  void guess(long roundTrip) {
    if (!measured) {
      smoothed = Math.max(1, roundTrip);
      variation = smoothed / 2;
    }
  }

  /** Starts from the time that a handshake took, which may have been mostly work or loss. */
  void guessAtMost(long handshake) {
    guess(Math.min(handshake, FIRST_GUESS));
  }

  long probeTimeout() {
    return smoothed + Math.max(4 * variation, GRANULARITY) + Acks.MAX_DELAY;
  }

  void sent(Sent record) {
    inFlight.add(record);
    lastSentAt = record.at;
    congestion.sent(record.number, record.size);
  }

  boolean hasInFlight() {
    return !inFlight.isEmpty();
  }

  /** Returns when {@link #expire} is due, while anything is in flight. */
  long deadline() {
    Sent oldest = inFlight.element();
    if (oldest.number < highestAcked) {
      return oldest.at + lossDelay();
    }
    // As in RFC 8985: a second record is acknowledged at once, so no delay need be allowed for.
    long timeout = probeTimeout() - (inFlight.size() > 1 ? Acks.MAX_DELAY : 0);
    return lastSentAt
        + Math.min(timeout << Math.min(timeouts, 10), Math.max(timeout, LONGEST_BACKOFF));
  }

  /** Takes the timer, and returns whether to send probes. */
  boolean expire(long now) {
    if (inFlight.element().number < highestAcked) {
      settle(new Ranges(), now);
      return false;
    }
    timeouts++;
    lastSentAt = now;
    return true;
  }

  /** Queues the oldest unacknowledged pieces again, for a probe to carry. */
  void repeatOldest() {
    for (Sent record : inFlight) {
      if (groups.resend(record.pieces)) {
        return;
      }
    }
  }

  void acknowledge(Acks.Report report, long now) {
    long highest = report.highest();
    Sent newest = null;
    for (Sent record : inFlight) {
      if (record.number > highest) {
        break;
      }
      if (report.numbers().contains(record.number)) {
        newest = record;
      }
    }
    highestAcked = Math.max(highestAcked, highest);
    if (newest != null) {
      timeouts = 0;
      if (newest.number == highest) {
        measure(now - newest.at, report.delay());
      }
    }
    settle(report.numbers(), now);
  }

  /** Starts afresh on a new path, where what went to the old one says nothing of congestion. */
  void restart(long now) {
    inFlight.forEach(record -> groups.resend(record.pieces));
    inFlight.clear();
    congestion = new Congestion(now);
    timeouts = 0;
    measured = false;
    least = Long.MAX_VALUE;
  }

  private void measure(long sample, long ackDelay) {
    latest = Math.max(1, sample);
    least = Math.min(least, latest);
    if (!measured) {
      guess(latest);
      measured = true;
      return;
    }
    long delay = Math.min(ackDelay, Acks.MAX_DELAY);
    long adjusted = latest - delay >= least ? latest - delay : latest;
    variation = (3 * variation + Math.abs(smoothed - adjusted)) / 4;
    smoothed = Math.max(1, (7 * smoothed + adjusted) / 8);
  }

  /** Sorts the records up to the highest acknowledged into arrived, lost and still in doubt. */
  private void settle(Ranges acked, long now) {
    Deque<Sent> doubtful = new ArrayDeque<>(REORDERING);
    Sent firstOfLosses = null;
    while (!inFlight.isEmpty() && inFlight.element().number <= highestAcked) {
      Sent record = inFlight.remove();
      if (acked.contains(record.number)) {
        firstOfLosses = null;
        congestion.acknowledged(record.number, record.size);
        groups.acknowledge(record.pieces);
      } else if (highestAcked - record.number >= REORDERING || now - record.at >= lossDelay()) {
        firstOfLosses = firstOfLosses == null ? record : firstOfLosses;
        congestion.lost(record.number, record.size);
        groups.resend(record.pieces);
        if (measured && record.at - firstOfLosses.at > 3 * probeTimeout()) {
          congestion.collapse();
        }
      } else {
        doubtful.push(record);
      }
    }
    doubtful.forEach(inFlight::addFirst);
  }

  private long lossDelay() {
    return Math.max(GRANULARITY, Math.max(smoothed, latest) * 9 / 8);
  }
}
