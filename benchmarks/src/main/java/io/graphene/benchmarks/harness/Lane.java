package io.graphene.benchmarks.harness;

import io.graphene.ConnectionPolicy;
import io.graphene.EventListener;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One workload along one path to the instance. Each call starts the next on the client's event
 * loop, so that no thread hop blurs the relay's share.
 */
public final class Lane implements AutoCloseable {
  private final Workload workload;
  private final @Nullable Child relay;
  private final GrapheneClient client;
  private final Request request;

  // These belong to the event loop during a turn, and to the caller between turns.
  private LongStream.Builder samples = LongStream.builder();
  private long calls;
  private long connections;
  private long elapsed;
  private Duration cpuAtStart = Duration.ZERO;

  /** What to send, and how. */
  public record Workload(String name, ConnectionPolicy policy, int size, int inFlight) {}

  /** Times are in microseconds, and each is for one call. */
  public record Result(double median, double p99, double megabytesPerSecond, double cpu) {}

  /** Builds the client. The processor time of a relay, if there is one, is counted. */
  public Lane(Workload workload, GrapheneClient.Builder builder, @Nullable Child relay) {
    byte[] body = new byte[workload.size];
    new Random(0).nextBytes(body);
    this.workload = workload;
    this.relay = relay;
    this.request = Request.of("echo", body);
    this.client =
        builder.connectionPolicy(workload.policy).eventListener(new Connections()).build();
  }

  /** Has lanes take short turns in random order, so that the machine's moods touch them alike. */
  public static void takeTurns(List<Lane> lanes, Duration turn, double seconds) {
    List<Lane> order = new ArrayList<>(lanes);
    Random random = new Random(0);
    long start = System.nanoTime();
    do {
      Collections.shuffle(order, random);
      order.forEach(lane -> lane.takeTurn(turn));
    } while (System.nanoTime() - start < seconds * 1e9);
  }

  private void takeTurn(Duration length) {
    long start = System.nanoTime();
    CompletableFuture<?>[] chains = new CompletableFuture<?>[workload.inFlight];
    for (int i = 0; i < chains.length; i++) {
      chains[i] = new CompletableFuture<>();
      call(start + length.toNanos(), chains[i]);
    }
    CompletableFuture.allOf(chains).join();
    elapsed += System.nanoTime() - start;
  }

  /** Forgets the turns so far, which were the warm-up. */
  public void startMeasuring() {
    samples = LongStream.builder();
    calls = 0;
    connections = 0;
    elapsed = 0;
    cpuAtStart = cpu();
  }

  /** Returns the figures, after checking that the calls made the connections that they should. */
  public Result result() {
    long expected = workload.policy == ConnectionPolicy.KEEP_OPEN ? 0 : calls;
    if (connections != expected) {
      throw new IllegalStateException(
          workload.name + ": " + calls + " calls made " + connections + " reconnections");
    }
    long[] sorted = samples.build().sorted().toArray();
    return new Result(
        sorted[sorted.length / 2] / 1e3,
        sorted[(int) (sorted.length * 0.99)] / 1e3,
        1e3 * calls * workload.size / elapsed,
        cpu().minus(cpuAtStart).toNanos() / 1e3 / calls);
  }

  @Override
  public void close() {
    client.close();
  }

  private void call(long until, CompletableFuture<?> done) {
    long start = System.nanoTime();
    var _ =
        client
            .sendAsync(request)
            .whenComplete((response, failure) -> {
              long now = System.nanoTime();
              if (failure != null) {
                done.completeExceptionally(failure);
              } else if (!Arrays.equals(response.body(), request.body())) {
                done.completeExceptionally(new IllegalStateException("the echo is wrong"));
              } else {
                record(now - start);
                if (now - until < 0) {
                  call(until, done);
                } else {
                  done.complete(null);
                }
              }
            });
  }

  private synchronized void record(long nanos) {
    samples.add(nanos);
    calls++;
  }

  private Duration cpu() {
    return relay == null ? Duration.ZERO : relay.cpuTime();
  }

  private final class Connections implements EventListener {
    @Override
    public void reconnection(boolean resumed) {
      connections += resumed ? 1 : 0;
    }
  }
}
