package io.graphene.internal.datagram;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.log.Text;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Ranges;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Puts groups together, and releases each once, as soon as those that it waits for are out. */
final class ReceiveGroups {
  // An honest sender passes its own limits by one group, and by a REKEY and a CLOSE.
  private static final int SLACK = 4;
  private static final int MAX_BYTES = SendGroups.MAX_BYTES + SLACK * SendGroups.MAX_SIZE;
  private static final int MAX_RUNS = 256;
  private static final int MAX_LOOSE = 4;
  private static final int OVERHEAD = 256;

  private final Budget budget;
  private final Consumer<Slice> engine;
  private final Ranges released = new Ranges();
  private final Map<Long, Group> held = new HashMap<>();
  // Whole groups, by the number of one that each still waits for.
  private final Map<Long, List<Group>> waiting = new HashMap<>();
  private final TreeMap<Long, Group> loose = new TreeMap<>();
  private int heldBytes;

  /** A PIECE or LOOSE_PIECE item. */
  record Piece(long group, int total, int start, Slice bytes) {
    static Piece read(Reader in) {
      Piece piece =
          new Piece(
              in.number(),
              in.number(SendGroups.MAX_SIZE),
              in.number(SendGroups.MAX_SIZE),
              in.slice());
      if (piece.bytes.length() == 0 || piece.start + piece.bytes.length() > piece.total) {
        throw Reader.malformed("a piece lies outside its group");
      }
      return piece;
    }

    boolean isWhole() {
      return bytes.length() == total;
    }
  }

  private static final class Group {
    final long number;
    final byte[] bytes;
    final Ranges filled = new Ranges();

    Group(Piece first) {
      number = first.group;
      bytes = new byte[first.total];
    }

    /** Returns whether this piece made the group whole. */
    boolean add(Piece piece) {
      if (piece.total != bytes.length || filled.runs() > MAX_RUNS) {
        throw Reader.malformed("a group changes its size, or is in too many pieces");
      }
      if (isWhole()) {
        return false;
      }
      piece.bytes.copyTo(bytes, piece.start);
      filled.add(piece.start, (long) piece.start + piece.bytes.length());
      return isWhole();
    }

    boolean isWhole() {
      return filled.nextAbsent(0) == bytes.length;
    }
  }

  ReceiveGroups(Budget budget, Consumer<Slice> engine) {
    this.budget = budget;
    this.engine = engine;
  }

  /** Returns whether no group has been released ahead of an earlier one. */
  boolean isCaughtUp() {
    return released.runs() == 0 || (released.runs() == 1 && released.start(0) == 0);
  }

  boolean isReleased(Piece piece) {
    return released.contains(piece.group);
  }

  /** Takes a piece. Returns false if there is no memory for it now, so that it must come again. */
  boolean add(Piece piece) {
    if (isReleased(piece)) {
      return true;
    }
    Group group = held.get(piece.group);
    if (group == null) {
      long lowest = released.nextAbsent(0);
      if (piece.group - lowest >= SendGroups.MAX_GROUPS + SLACK
          || heldBytes + piece.total > MAX_BYTES) {
        throw Reader.malformed("unfinished groups are past " + Text.size(SendGroups.MAX_BYTES));
      }
      // The lowest group is always taken, so a full budget slows a connection and never stops it.
      if (piece.group != lowest && !budget.hasRoom(OVERHEAD + piece.total)) {
        return false;
      }
      group = new Group(piece);
      held.put(group.number, group);
      heldBytes += piece.total;
      budget.take(OVERHEAD + piece.total);
    }
    if (group.add(piece)) {
      release(group);
    }
    return true;
  }

  /**
   * Returns one record's loose pieces, less the parts that no honest sender writes: only the first
   * and last can be parts. Each costs its whole datagram's memory, however few bytes it brings.
   */
  static List<Piece> worthTaking(List<Piece> loose) {
    if (loose.size() > 2) {
      loose.subList(1, loose.size() - 1).removeIf(piece -> !piece.isWhole());
    }
    return loose;
  }

  /** Takes a piece of an unreliable datagram. Only the newest few unfinished ones are kept. */
  void addLoose(Piece piece) {
    if (piece.isWhole()) {
      releaseLoose(piece.bytes);
      return;
    }
    Group group = loose.get(piece.group);
    if (group == null) {
      if (!budget.hasRoom(piece.total)) {
        return;
      }
      group = new Group(piece);
      loose.put(group.number, group);
      budget.take(piece.total);
    }
    if (group.add(piece)) {
      dropLoose(group.number);
      releaseLoose(Slice.of(group.bytes));
    } else if (loose.size() > MAX_LOOSE) {
      dropLoose(loose.firstKey());
    }
  }

  /** Drops all that has not been released. */
  void clear() {
    budget.give(heldBytes + (long) OVERHEAD * held.size());
    heldBytes = 0;
    held.clear();
    waiting.clear();
    List.copyOf(loose.keySet()).forEach(this::dropLoose);
  }

  private void dropLoose(long number) {
    budget.give(requireNonNull(loose.remove(number)).bytes.length);
  }

  private void releaseLoose(Slice frame) {
    if (!(new Reader(frame).whole(Frame::read) instanceof Frame.Datagram)) {
      throw Reader.malformed("only a datagram may travel loose");
    }
    engine.accept(frame);
  }

  private void release(Group first) {
    Deque<Group> ready = new ArrayDeque<>(1);
    // The engine may clear everything while it takes a group.
    for (Group group = first;
        group != null && held.containsKey(group.number);
        group = ready.poll()) {
      Reader in = new Reader(group.bytes);
      long awaited = awaited(group.number, in);
      if (awaited < group.number) {
        waiting.computeIfAbsent(awaited, number -> new ArrayList<>(1)).add(group);
        continue;
      }
      held.remove(group.number);
      heldBytes -= group.bytes.length;
      budget.give(OVERHEAD + group.bytes.length);
      released.add(group.number);
      ready.addAll(Objects.requireNonNullElse(waiting.remove(group.number), List.of()));
      engine.accept(in.rest());
    }
  }

  /** Returns the last group that this one still waits for, or its own number if there is none. */
  private long awaited(long number, Reader in) {
    long awaited = in.flag() ? released.lastAbsent(number - 1) : -1;
    for (long distance : in.list(Frame.Sign.MAX_BATCH, Reader::number)) {
      if (distance == 0 || distance > number) {
        throw Reader.malformed("a group waits for one that cannot be");
      }
      if (!released.contains(number - distance)) {
        awaited = Math.max(awaited, number - distance);
      }
    }
    return awaited < 0 ? number : awaited;
  }
}
