package io.graphene.cli.fleet;

import static org.awaitility.Awaitility.await;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;

/**
 * Calls that are not idempotent, from clients of every policy, until it is closed. Each call has an
 * id of its own, in a header and as its body.
 */
final class Load implements AutoCloseable {
  static final String ID = "id";

  private static final int CLIENTS_PER_POLICY = 3;
  private static final Duration PAUSE = Duration.ofMillis(10);

  /** The key id of the instance that answered, by call. */
  final Map<String, String> answered = new ConcurrentHashMap<>();

  final Map<String, Failure> failed = new ConcurrentHashMap<>();
  private final List<GrapheneClient> clients = new ArrayList<>();
  private final List<Caller> callers = new ArrayList<>();
  private volatile boolean stopped;

  /** A call that failed, and the key id of the instance that had answered its caller last. */
  record Failure(
      String caller, ConnectionPolicy policy, String lastInstance, GrapheneException why) {}

  /** Starts the calls, and waits until every caller has had answers. */
  Load(Supplier<GrapheneClient.Builder> builder) {
    for (ConnectionPolicy policy : ConnectionPolicy.values()) {
      for (int i = 0; i < CLIENTS_PER_POLICY; i++) {
        GrapheneClient client = builder.get().connectionPolicy(policy).build();
        clients.add(client);
        // The first client of each policy has several calls in flight.
        for (int j = 0; j < (i == 0 ? 3 : 1); j++) {
          callers.add(new Caller(policy + "-" + i + "-" + j, policy, client));
        }
      }
    }
    awaitProgress();
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }

  /** Waits until every caller has had two more answers, so one to a call that began after now. */
  void awaitProgress() {
    List<Integer> before = callers.stream().map(caller -> caller.answers.get()).toList();
    for (int i = 0; i < callers.size(); i++) {
      Caller caller = callers.get(i);
      int goal = before.get(i) + 2;
      soon().alias(caller.name + " gets answers").until(() -> caller.answers.get() >= goal);
    }
  }

  /** Lets the calls in flight end, and closes the clients. */
  @Override
  public void close() {
    stopped = true;
    callers.forEach(caller -> caller.done.join());
    clients.forEach(GrapheneClient::close);
  }

  private final class Caller {
    final String name;
    final AtomicInteger answers = new AtomicInteger();
    final CompletableFuture<Void> done;

    Caller(String name, ConnectionPolicy policy, GrapheneClient client) {
      this.name = name;
      this.done =
          CompletableFuture.runAsync(() -> call(policy, client), task -> new Thread(task).start());
    }

    private void call(ConnectionPolicy policy, GrapheneClient client) {
      String lastInstance = "";
      for (int number = 0; !stopped; number++) {
        String id = name + "-" + number;
        try {
          Response response = client.send(Request.of("echo", id).header(ID, id));
          if (!response.text().equals(id)) {
            throw new AssertionError(id + " got the answer " + response.text());
          }
          lastInstance = response.peer().keyId();
          answered.put(id, lastInstance);
          answers.incrementAndGet();
        } catch (GrapheneException e) {
          failed.put(id, new Failure(name, policy, lastInstance, e));
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }
}
