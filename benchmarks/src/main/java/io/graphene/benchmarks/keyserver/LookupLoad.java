package io.graphene.benchmarks.keyserver;

import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.KeyServerLink;
import io.graphene.internal.trust.EnrolledIdentity;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Asks for the records of random keys on one connection, with no cache at either end. */
final class LookupLoad implements AutoCloseable {
  private static final int IN_FLIGHT = 128;

  private final KeyServerLink link;
  private final List<String> ids;

  LookupLoad(EnrolledIdentity caller, List<String> ids) {
    this.link = KeyServerLink.of(caller);
    this.ids = ids;
  }

  /** Returns the records received each second. It fails if one is missing. */
  double perSecond(int batch, Duration time) throws InterruptedException {
    Semaphore slots = new Semaphore(IN_FLIGHT);
    AtomicLong received = new AtomicLong();
    long asked = 0;
    long start = System.nanoTime();
    while (System.nanoTime() - start < time.toNanos()) {
      slots.acquire();
      List<String> keys =
          ThreadLocalRandom.current()
              .ints(0, ids.size())
              .distinct()
              .limit(batch)
              .mapToObj(ids::get)
              .toList();
      asked += batch;
      var _ =
          link.call(Call.RECORDS, new Call.Keys(keys))
              .thenAccept(answer -> received.addAndGet(answer.records().size()))
              .whenComplete((done, failure) -> slots.release());
    }
    slots.acquire(IN_FLIGHT);
    if (received.get() != asked) {
      throw new IllegalStateException("asked for " + asked + " records and got " + received);
    }
    return asked * 1e9 / (System.nanoTime() - start);
  }

  @Override
  public void close() {
    link.close();
  }
}
