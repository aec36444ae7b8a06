package io.graphene.cfe.internal.pool;

import io.graphene.cfe.FrontEnd;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** The running figures behind {@link FrontEnd.Counts}. It is safe for many threads. */
public final class Tally {
  // TCP connections and UDP flows are counted apart, since each has a limit of its own.
  public final AtomicInteger connections = new AtomicInteger();
  public final AtomicInteger flows = new AtomicInteger();
  public final AtomicInteger pending = new AtomicInteger();
  public final LongAdder newSessions = new LongAdder();
  public final LongAdder reconnections = new LongAdder();
  public final LongAdder expired = new LongAdder();
  public final LongAdder failovers = new LongAdder();
  public final LongAdder refused = new LongAdder();
  public final LongAdder bytesFromClients = new LongAdder();
  public final LongAdder bytesFromInstances = new LongAdder();

  /** Returns the figures as they stand. */
  public FrontEnd.Counts counts() {
    return new FrontEnd.Counts(
        connections.get() + flows.get(),
        pending.get(),
        newSessions.sum(),
        reconnections.sum(),
        expired.sum(),
        failovers.sum(),
        refused.sum(),
        bytesFromClients.sum(),
        bytesFromInstances.sum());
  }
}
