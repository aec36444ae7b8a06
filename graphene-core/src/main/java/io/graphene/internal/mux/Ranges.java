package io.graphene.internal.mux;

import java.util.Arrays;

/** A set of numbers, kept as ascending runs. Whoever lets a peer add to it bounds {@link #runs}. */
public final class Ranges {
  // The first number of each run, then the number just past it.
  private long[] bounds = new long[2];
  private int size;

  /** Adds one number, and returns whether it was new. */
  public boolean add(long number) {
    if (contains(number)) {
      return false;
    }
    add(number, number + 1);
    return true;
  }

  /** Adds the numbers from {@code start} up to, and not including, {@code end}. */
  public void add(long start, long end) {
    if (start >= end) {
      return;
    }
    // The runs from first up to last touch the new one, and become part of it.
    int first = (boundsUpTo(start - 1) / 2) * 2;
    int last = ((boundsUpTo(end) + 1) / 2) * 2;
    long from = first < last ? Math.min(start, bounds[first]) : start;
    long to = first < last ? Math.max(end, bounds[last - 1]) : end;
    if (first == last && size == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * size);
    }
    System.arraycopy(bounds, last, bounds, first + 2, size - last);
    size += first + 2 - last;
    bounds[first] = from;
    bounds[first + 1] = to;
  }

  public boolean contains(long number) {
    return boundsUpTo(number) % 2 == 1;
  }

  /** Returns the lowest number, from this one up, that is not in the set. */
  public long nextAbsent(long from) {
    int place = boundsUpTo(from);
    return place % 2 == 1 ? bounds[place] : from;
  }

  /** Returns the highest number, from this one down, that is not in the set. */
  public long lastAbsent(long from) {
    int place = boundsUpTo(from);
    return place % 2 == 1 ? bounds[place - 1] - 1 : from;
  }

  /** Returns the count of runs. */
  public int runs() {
    return size / 2;
  }

  /** Returns the first number of a run, where run 0 is the lowest. */
  public long start(int run) {
    return bounds[2 * run];
  }

  /** Returns the number just past a run. */
  public long end(int run) {
    return bounds[2 * run + 1];
  }

  /** Removes the lowest run. */
  public void dropLowest() {
    size -= 2;
    System.arraycopy(bounds, 2, bounds, 0, size);
  }

  private int boundsUpTo(long number) {
    int found = Arrays.binarySearch(bounds, 0, size, number);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
