package io.graphene.cli.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.EventListener;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.cli.command.Failure;
import io.graphene.client.GrapheneClient;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One run of echo calls in a closed loop. Each lane sends its next call from the event loop that
 * completed its last, so no time goes to a change of thread.
 */
final class Load implements EventListener {
  private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(10, MILLISECONDS);

  /**
   * What a run measured. A call is timed if it ends after the warm-up, from just before it is sent
   * until its response has been delivered. Errors are counted during the warm-up too.
   */
  record Figures(
      long calls,
      long errors,
      double meanMicros,
      double p50Micros,
      double p99Micros,
      double callsPerSecond,
      long handshakes,
      long reconnections) {}

  private final String method;
  private final int size;
  private final LongAdder errors = new LongAdder();
  private final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();

  // The warm-up fills a tally of its own, so that the compiled code sees no new branch after it.
  private volatile Tally tally = new Tally();
  private volatile boolean stopping;

  Load(String method, int size) {
    this.method = method;
    this.size = size;
  }

  /** Runs a lane on each client of the list. If the very first call fails, it throws that. */
  Figures run(List<GrapheneClient> lanes, Duration warmup, Duration duration)
      throws InterruptedException {
    byte[] trial = randomBody();
    if (!isEcho(lanes.get(0).send(Request.of(method, trial)), trial)) {
      throw notAnEcho();
    }
    CountDownLatch ended = new CountDownLatch(lanes.size());
    Tally timed = new Tally();
    long start;
    try {
      lanes.forEach(client -> new Lane(client, ended).send());
      Thread.sleep(warmup.toMillis());
      start = System.nanoTime();
      tally = timed;
      Thread.sleep(duration.toMillis());
    } finally {
      stopping = true;
    }
    ended.await();
    return timed.figures(System.nanoTime() - start, errors.sum());
  }

  @Nullable Throwable firstError() {
    return firstError.get();
  }

  @Override
  public void handshake(@Nullable Reason failure) {
    if (failure == null) {
      tally.handshakes.increment();
    }
  }

  @Override
  public void reconnection(boolean resumed) {
    if (resumed) {
      tally.reconnections.increment();
    }
  }

  private byte[] randomBody() {
    byte[] body = new byte[size];
    ThreadLocalRandom.current().nextBytes(body);
    return body;
  }

  private static boolean isEcho(Response response, byte[] body) {
    return response.status() == 0 && Arrays.equals(response.body(), body);
  }

  private static Failure notAnEcho() {
    return new Failure("the response differs from the request; bench needs 'instance --echo'");
  }

  private static final class Tally {
    final Histogram times = new ConcurrentHistogram(3);
    final LongAdder totalNanos = new LongAdder();
    final LongAdder handshakes = new LongAdder();
    final LongAdder reconnections = new LongAdder();

    void add(long nanos) {
      times.recordValue(nanos);
      totalNanos.add(nanos);
    }

    Figures figures(long elapsed, long errors) {
      long calls = times.getTotalCount();
      return new Figures(
          calls,
          errors,
          rounded(totalNanos.sum() / 1e3 / Math.max(1, calls)),
          rounded(times.getValueAtPercentile(50) / 1e3),
          rounded(times.getValueAtPercentile(99) / 1e3),
          rounded(calls * 1e9 / elapsed),
          handshakes.sum(),
          reconnections.sum());
    }

    private static double rounded(double value) {
      return Math.round(value * 100) / 100.0;
    }
  }

  /** One call at a time. */
  private final class Lane implements BiConsumer<@Nullable Response, @Nullable Throwable> {
    private final GrapheneClient client;
    private final CountDownLatch ended;
    private final byte[] body = randomBody();
    private final Request request = Request.of(method, body);
    private long sentAt;

    Lane(GrapheneClient client, CountDownLatch ended) {
      this.client = client;
      this.ended = ended;
    }

    void send() {
      if (stopping) {
        ended.countDown();
        return;
      }
      if (body.length > 0) {
        body[0]++; // so that the last call's response would not pass for this one's
      }
      sentAt = System.nanoTime();
      var _ = client.sendAsync(request).whenComplete(this);
    }

    @Override
    public void accept(@Nullable Response response, @Nullable Throwable failure) {
      long nanos = System.nanoTime() - sentAt;
      if (response != null && isEcho(response, body)) {
        tally.add(nanos);
        send();
      } else {
        errors.increment();
        firstError.compareAndSet(null, failure == null ? notAnEcho() : failure);
        // A refusal can come back at once, and would otherwise spin and fill the stack.
        AFTER_A_PAUSE.execute(this::send);
      }
    }
  }
}
