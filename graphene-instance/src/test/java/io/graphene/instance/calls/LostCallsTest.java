package io.graphene.instance.calls;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.testing.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostCallsTest {
  @AutoClose private final Pair pair = new Pair();
  private final Queue<String> ran = new ConcurrentLinkedQueue<>();

  @ParameterizedTest
  @ValueSource(ints = {1, 64})
  void whenResponsesAreLostEachHandlerRanOnceAndTheNextCallWorks(int threads) throws Exception {
    GrapheneServer server = pair.start(recording());
    ExecutorService callers = Executors.newFixedThreadPool(threads);
    try (Relay relay = new Relay(server.port())) {
      GrapheneClient client = pair.build(pair.client(relay.port()));
      client.send(Request.of("pay", "warm"));
      relay.loseResponses();

      var calls =
          IntStream.range(0, threads)
              .mapToObj(i -> callers.submit(() -> client.send(Request.of("pay", "order " + i))))
              .toList();
      Awaitility.await().until(() -> ran.size() == threads + 1);
      relay.cut();

      for (var call : calls) {
        GrapheneException failure = failureOf(call::get);
        assertThat(failure.reason()).isEqualTo(Reason.OUTCOME_UNKNOWN);
        assertThat(failure.mayHaveRun()).isTrue();
      }
      assertThat(client.send(Request.of("pay", "next")).text()).isEqualTo("next");
      assertThat(ran).hasSize(threads + 2).doesNotHaveDuplicates();
    } finally {
      callers.shutdown();
    }
  }

  @Test
  void afterFiftyRestartsAndRandomCancellationsTheNextCallWorksAndNothingHasLeaked() {
    Random random = new Random(2);
    List<CompletableFuture<Response>> calls = new ArrayList<>();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Relay relay = new Relay(0)) {
      GrapheneClient client = pair.build(pair.client(relay.port()));

      for (int restart = 0; restart < 50; restart++) {
        GrapheneServer server = pair.start(recording());
        relay.retarget(server.port());
        assertThat(client.send(Request.of("pay", "after " + restart)).text())
            .isEqualTo("after " + restart);
        for (int i = 0; i < 10; i++) {
          calls.add(
              client.sendAsync(
                  Request.of("pay", calls.size() + " ".repeat(random.nextInt(100_000)))));
          if (random.nextBoolean()) {
            calls.get(calls.size() - 1 - random.nextInt(i + 1)).cancel(false);
          }
        }
        server.shutdown(Duration.ofMillis(random.nextInt(3)));
      }
      Awaitility.await()
          .atMost(Duration.ofSeconds(40))
          .until(() -> calls.stream().allMatch(CompletableFuture::isDone));
    }

    assertThat(ran.stream().map(String::strip)).doesNotHaveDuplicates();
    Awaitility.await()
        .untilAsserted(() ->
            assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .extracting(Thread::getName)
                .noneMatch(name -> name.matches("graphene-(instance|handler).*")));
  }

  @Test
  void shuttingDownWaitsForTheCallsInFlight() {
    CountDownLatch started = new CountDownLatch(1);
    GrapheneServer server =
        pair.start(
            pair.server()
                .handle(
                    "slow",
                    request -> {
                      started.countDown();
                      Thread.sleep(300);
                      return Response.of("done");
                    }));
    var call = pair.build(pair.client(server.port())).sendAsync(Request.of("slow", ""));
    Awaitility.await().until(() -> started.getCount() == 0);

    server.close();

    assertThat(call.join().text()).isEqualTo("done");
  }

  private GrapheneServer.Builder recording() {
    return pair.server()
        .handle(
            "pay",
            request -> {
              ran.add(request.text());
              return Response.of(request.body());
            });
  }
}
