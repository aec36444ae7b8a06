package io.graphene.client.internal.fanout;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How much a step does at once, and for how long.
 *
 * @param tasks the most tasks in flight
 * @param handshakes the most handshakes that a round waits for at once
 * @param patience how long a round waits for a silent instance before it goes on without it
 * @param pubLife how long a round hands out one PUB. A PUB is dated, so its age adds to the skew
 *     that an instance sees.
 */
public record Bounds(
    int tasks,
    @Nullable Duration stepTimeout,
    int handshakes,
    Duration patience,
    Duration pubLife) {
  private static final int MOST_BY_DEFAULT = 256;

  /** Returns these bounds on tasks, with the usual ones for the round. */
  public static Bounds of(int tasks, @Nullable Duration stepTimeout) {
    return new Bounds(tasks, stepTimeout, 256, Duration.ofSeconds(1), Duration.ofSeconds(30));
  }

  /** Returns how many tasks fit in half of the heap, with the largest requests and responses. */
  public static int fitting(int maxBody) {
    long fit = Runtime.getRuntime().maxMemory() / 2 / Math.max(1, 2L * maxBody);
    return (int) Math.max(1, Math.min(fit, MOST_BY_DEFAULT));
  }
}
