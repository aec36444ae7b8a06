package io.graphene.benchmarks.harness;

import io.graphene.internal.session.SessionTable;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.time.Duration;

/** Weighs this JVM's heap. */
public final class Heap {
  /** How long after its last call a Graphene session has shrunk to its idle size. */
  public static final Duration UNTIL_IDLE = SessionTable.LEASE.plusMillis(1500);

  private static final int STEADY_BYTES = 2048;

  private Heap() {}

  /** Collects until the heap stops changing, since cleaners and closing channels lag. */
  public static long live() throws InterruptedException {
    // Corretto lets go of collected keys once a second.
    System.gc();
    Thread.sleep(1200);
    long previous = 0;
    for (int attempt = 0; attempt < 50; attempt++) {
      Thread.sleep(120);
      System.gc();
      long live =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == MemoryType.HEAP)
              .map(MemoryPoolMXBean::getCollectionUsage)
              .mapToLong(usage -> usage.getUsed())
              .sum();
      if (Math.abs(live - previous) < Math.max(STEADY_BYTES, live / 5000)) {
        return live;
      }
      previous = live;
    }
    throw new IllegalStateException("the heap did not settle");
  }
}
