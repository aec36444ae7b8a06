package io.graphene.cli.soak;

import java.time.Duration;

/** How one kind of honest caller was served. It is safe for many threads. */
final class Score {
  /** A call's default deadline. A caller that has had no success for longer was not served. */
  static final Duration LONGEST_GAP = Duration.ofSeconds(30);

  static final String HEADING =
      "%-32s %9s %8s %12s".formatted("Caller", "Served", "Excused", "Longest gap");

  final String name;

  private long served;
  private long excused;
  private Duration last = Duration.ZERO;
  private Duration longest = Duration.ZERO;
  private Duration longestEnd = Duration.ZERO;

  Score(String name) {
    this.name = name;
  }

  synchronized void served(Duration now) {
    served++;
    reach(now);
  }

  synchronized void excused() {
    excused++;
  }

  /** Leaves the time up to now out of any gap, since nothing could have served the caller. */
  synchronized void resumeAt(Duration now) {
    last = now;
  }

  /** Adds its findings and returns its line of the report. */
  synchronized String judge(Duration end, Findings findings) {
    reach(end);
    if (longest.compareTo(LONGEST_GAP) > 0) {
      findings.add(
          name
              + " was not served for "
              + longest.toSeconds()
              + " s, until "
              + longestEnd.toSeconds()
              + " s");
    }
    return "%-32s %,9d %,8d %10.1f s".formatted(name, served, excused, longest.toMillis() / 1e3);
  }

  private void reach(Duration now) {
    if (now.minus(last).compareTo(longest) > 0) {
      longest = now.minus(last);
      longestEnd = now;
    }
    last = now;
  }
}
