package io.graphene.benchmarks.fanout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.Request;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.GrapheneClient;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One way to give n instances a task each: connect, make a full handshake, call and close. */
interface Controller {
  int TASK_BYTES = 100;
  int IN_FLIGHT = 256;

  /** Runs one step, and checks every response. */
  void step(int instances);

  /** Sends one PUB to all. The function gives a builder whose target has that many addresses. */
  static Controller fanOut(Function<Integer, GrapheneClient.Builder> client) {
    return instances -> {
      try (FanOut fanOut = FanOut.builder(client.apply(instances)).concurrency(IN_FLIGHT).build()) {
        fanOut.stream(
            index -> Request.of("echo", task(index)),
            outcome -> {
              check(outcome.index(), outcome.response().body());
              if (outcome.keying() != Outcome.Keying.SHARED) {
                throw new IllegalStateException("the round missed " + outcome);
              }
            });
      }
    };
  }

  /** Makes a PUB for each. Its clients are built ahead, and live as long as the process. */
  static Controller oneOnOne(GrapheneClient.Builder client) {
    return inLanes(
        Stream.generate(client::build)
            .limit(IN_FLIGHT)
            .<Lane>map(
                one -> body -> one.sendAsync(Request.of("echo", body)).thenApply(r -> r.body()))
            .toList());
  }

  /** Has each lane make one call at a time, until all instances have had theirs. */
  static Controller inLanes(List<Lane> lanes) {
    return instances -> {
      AtomicInteger next = new AtomicInteger();
      CompletableFuture.allOf(
              IntStream.range(0, lanes.size())
                  .mapToObj(i -> drain(lanes.get(i), next, instances))
                  .toArray(CompletableFuture<?>[]::new))
          .orTimeout(10, TimeUnit.MINUTES)
          .join();
    };
  }

  /** Makes calls, each on a new connection with a full handshake. */
  interface Lane {
    CompletableFuture<byte[]> call(byte[] body);
  }

  private static CompletableFuture<Void> drain(Lane lane, AtomicInteger next, int instances) {
    int index = next.getAndIncrement();
    if (index >= instances) {
      return completedFuture(null);
    }
    return lane.call(task(index))
        .thenCompose(response -> {
          check(index, response);
          return drain(lane, next, instances);
        });
  }

  private static byte[] task(int index) {
    return ByteBuffer.allocate(TASK_BYTES).putInt(index).array();
  }

  private static void check(int index, byte[] response) {
    if (!Arrays.equals(response, task(index))) {
      throw new IllegalStateException("task " + index + " got another's response");
    }
  }
}
