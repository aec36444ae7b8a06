package io.graphene.internal.datagram;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.internal.mux.Ranges;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;

/** The records that have arrived: the replay window, and what the peer is owed for them. */
final class Acks {
  /** The longest that an acknowledgement waits for something to travel with. */
  static final long MAX_DELAY = MILLISECONDS.toNanos(2);

  static final int MAX_RUNS = 32;

  private static final int REMEMBERED_RUNS = 256;
  private static final int RUN_ROOM = 16;

  private final Ranges seen = new Ranges();
  private long forgottenBelow;
  private long highest = -1;
  private long highestAt;
  private int owed;
  private long dueAt;

  /** An ACKS item. The delay is in nanoseconds. */
  record Report(Ranges numbers, long delay) {
    static Report read(Reader in) {
      long delay = MICROSECONDS.toNanos(in.number());
      Ranges numbers = new Ranges();
      long top = in.number();
      for (int runs = in.number(MAX_RUNS); runs > 0; runs--) {
        long end = top - in.number();
        top = end - in.number();
        if (top < 0 || top == end) {
          throw Reader.malformed("an acknowledgement is out of range");
        }
        numbers.add(top, end);
      }
      return new Report(numbers, delay);
    }

    long highest() {
      return numbers.runs() == 0 ? -1 : numbers.end(numbers.runs() - 1) - 1;
    }
  }

  /** Returns whether a number has been used, or is too old to tell. */
  boolean isReplay(long number) {
    return number < forgottenBelow || seen.contains(number);
  }

  boolean isNewest(long number) {
    return number > highest;
  }

  /** Notes an authentic record. */
  void add(long number, boolean wantsAck, boolean urgent, long now) {
    boolean inOrder = highest < 0 || number == highest + 1;
    seen.add(number, number + 1);
    if (seen.runs() > REMEMBERED_RUNS) {
      forgottenBelow = seen.end(0);
      seen.dropLowest();
    }
    if (number > highest) {
      highest = number;
      highestAt = now;
    }
    if (wantsAck) {
      // RFC 9000 13.2: every second record is acknowledged at once, and so is any sign of loss.
      dueAt = ++owed > 1 || urgent || !inOrder ? now : now + MAX_DELAY;
    }
  }

  boolean isOwed() {
    return owed > 0;
  }

  long dueAt() {
    return dueAt;
  }

  /** Writes an ACKS item with the highest runs that fit the room, which is at least 64 bytes. */
  void write(Writer out, int room, long now) {
    int runs = Math.min(Math.min(seen.runs(), MAX_RUNS), room / RUN_ROOM - 2);
    long top = highest + 1;
    Item.ACKS.write(out).number(NANOSECONDS.toMicros(now - highestAt)).number(top).number(runs);
    for (int run = seen.runs() - 1; run >= seen.runs() - runs; run--) {
      out.number(top - seen.end(run)).number(seen.end(run) - seen.start(run));
      top = seen.start(run);
    }
    owed = 0;
  }
}
