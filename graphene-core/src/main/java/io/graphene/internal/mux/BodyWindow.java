package io.graphene.internal.mux;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Bounds the bytes of large bodies that the peer has to hold unfinished. The rest wait in order.
 */
final class BodyWindow {
  private final Outbox outbox;
  private final Records records;
  private final Deque<OutgoingMessage> waiting = new ArrayDeque<>(1);
  private long used;
  private long leaving;

  BodyWindow(Outbox outbox, Records records) {
    this.outbox = outbox;
    this.records = records;
  }

  /** Gives a message to the outbox as soon as it fits. */
  void add(OutgoingMessage message) {
    waiting.add(message);
    admit();
  }

  /** Forgets a message, and returns true, if it is still waiting. */
  boolean withdraw(OutgoingMessage message) {
    return waiting.remove(message);
  }

  /** Notes that no more of an admitted message will be written. */
  void leave(OutgoingMessage message) {
    leaving += message.length();
  }

  /** The peer counts a body until its end arrives, so the next must not get there first. */
  void reopen() {
    long bytes = leaving;
    if (bytes > 0) {
      leaving = 0;
      records.whenNoneCanOvertake(() -> {
        used -= bytes;
        admit();
      });
    }
  }

  void clear() {
    waiting.clear();
  }

  private void admit() {
    while (!waiting.isEmpty()
        && (used == 0 || used + waiting.element().length() <= Outbox.WINDOW)) {
      used += waiting.element().length();
      outbox.add(waiting.remove());
    }
  }
}
