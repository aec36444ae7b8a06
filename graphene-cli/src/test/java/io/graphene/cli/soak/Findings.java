package io.graphene.cli.soak;

import java.util.ArrayList;
import java.util.List;

/** What went wrong. Any finding fails the soak. It is safe for many threads. */
final class Findings {
  private static final int KEPT = 50;

  private final List<String> first = new ArrayList<>();
  private long count;

  synchronized void add(String finding) {
    if (count++ < KEPT) {
      first.add(finding);
    }
  }

  synchronized boolean isEmpty() {
    return count == 0;
  }

  synchronized List<String> lines() {
    List<String> lines = new ArrayList<>(first);
    if (count > KEPT) {
      lines.add("and " + (count - KEPT) + " more");
    }
    return lines;
  }
}
