package io.graphene.internal.datagram;

import io.graphene.internal.mux.Ranges;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Cuts groups into pieces, and keeps each group until the peer has all of it and all before it. */
final class SendGroups {
  /** A sender starts no group while it holds this many bytes, or this many groups. */
  static final int MAX_BYTES = 4 << 20;

  static final int MAX_GROUPS = 8192;

  /** The size of the largest group, with what it waits for. */
  static final int MAX_SIZE = Message.Sealed.MAX_FRAMES + 2048;

  /** Enough to fill datagrams from, and little enough that a new call does not queue for long. */
  private static final int UNSENT_GOAL = 8 * 1024;

  private static final int PIECE_HEADER = 17;

  private final Ordering ordering = new Ordering();
  private final Deque<Group> held = new ArrayDeque<>(2);
  private final Deque<Piece> unsent = new ArrayDeque<>(2);
  private final Deque<Piece> lost = new ArrayDeque<>(1);
  private long nextNumber;
  private long nextLoose;
  private long pausedFrom = Long.MAX_VALUE;
  private int heldBytes;
  private int unsentBytes;
  private boolean closing;

  static final class Group {
    final long number;
    final Slice bytes;
    final Ordering.Concerns concerns;
    final Ranges acknowledged = new Ranges();
    final List<Runnable> afterwards = new ArrayList<>(0);

    Group(long number, Slice bytes, Ordering.Concerns concerns) {
      this.number = number;
      this.bytes = bytes;
      this.concerns = concerns;
    }
  }

  /** Some of a group's bytes. */
  record Piece(Group group, int start, int end) {
    private boolean isNeeded() {
      return !group.concerns.loose() && group.acknowledged.nextAbsent(start) < end;
    }
  }

  void add(Slice frames) {
    Ordering.Concerns concerns = Ordering.Concerns.of(frames);
    Group group;
    if (concerns.loose()) {
      group = new Group(nextLoose++, Slice.of(frames.copy()), concerns);
    } else {
      List<Long> distances = ordering.add(nextNumber, concerns);
      Writer bytes = new Writer(frames.length() + 3 + 3 * distances.size());
      bytes.flag(concerns.afterAll()).list(distances, Writer::number).raw(frames);
      group = new Group(nextNumber++, bytes.view(), concerns);
      held.add(group);
      heldBytes += bytes.size();
      closing |= concerns.closes();
    }
    unsent.add(new Piece(group, 0, group.bytes.length()));
    unsentBytes += group.bytes.length();
  }

  boolean hasRoom() {
    return unsentBytes < UNSENT_GOAL
        && heldBytes < MAX_BYTES
        && held.size() < MAX_GROUPS
        && pausedFrom == Long.MAX_VALUE;
  }

  /** Returns whether a CLOSE has yet to reach the peer's engine. */
  boolean isClosing() {
    return closing && !held.isEmpty();
  }

  /** Runs a task once the peer has released every group so far. */
  void afterAll(Runnable task) {
    if (held.isEmpty()) {
      task.run();
    } else {
      held.getLast().afterwards.add(task);
    }
  }

  /** Keeps later groups back until the peer has released those so far and the task has run. */
  void pauseFor(Runnable task) {
    pausedFrom = nextNumber;
    afterAll(() -> {
      task.run();
      pausedFrom = Long.MAX_VALUE;
    });
  }

  boolean hasPieces() {
    while (!lost.isEmpty() && !lost.element().isNeeded()) {
      lost.remove();
    }
    Piece next = unsent.peek();
    return !lost.isEmpty()
        || (next != null && (next.group.concerns.loose() || next.group.number < pausedFrom));
  }

  /** Writes pieces, lost ones first, until the record has {@code limit} bytes. */
  List<Piece> fill(Writer record, int limit) {
    List<Piece> written = new ArrayList<>(2);
    while (limit - record.size() > PIECE_HEADER && hasPieces()) {
      boolean fresh = lost.isEmpty();
      Deque<Piece> queue = fresh ? unsent : lost;
      Piece piece = queue.element();
      Group group = piece.group;
      int total = group.bytes.length();
      // A group that one datagram could hold is not exposed to the loss of two.
      boolean fits = piece.end - piece.start <= limit - record.size() - PIECE_HEADER;
      if (!fits && !written.isEmpty() && total < limit - PIECE_HEADER) {
        break;
      }
      queue.remove();
      (group.concerns.loose() ? Item.LOOSE_PIECE : Item.PIECE).write(record);
      record.number(group.number).number(total).number(piece.start);
      int length = Math.min(piece.end - piece.start, limit - record.size() - 2);
      record.slice(group.bytes.part(piece.start, length));
      written.add(new Piece(group, piece.start, piece.start + length));
      if (piece.start + length < piece.end) {
        queue.addFirst(new Piece(group, piece.start + length, piece.end));
      }
      unsentBytes -= fresh ? length : 0;
    }
    return written;
  }

  /** Queues the pieces that the peer may still lack, and returns whether there were any. */
  boolean resend(List<Piece> pieces) {
    int before = lost.size();
    pieces.stream().filter(Piece::isNeeded).forEach(lost::add);
    return lost.size() > before;
  }

  void acknowledge(List<Piece> pieces) {
    for (Piece piece : pieces) {
      piece.group.acknowledged.add(piece.start, piece.end);
    }
    while (!held.isEmpty()
        && held.element().acknowledged.nextAbsent(0) == held.element().bytes.length()) {
      Group group = held.remove();
      heldBytes -= group.bytes.length();
      ordering.remove(group.number, group.concerns);
      group.afterwards.forEach(Runnable::run);
    }
  }
}
