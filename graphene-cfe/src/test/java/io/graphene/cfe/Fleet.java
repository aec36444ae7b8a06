package io.graphene.cfe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.graphene.ConnectionPolicy;
import io.graphene.EventListener;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.cfe.FrontEnd.InstanceStatus;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;

/** Real instances, front ends and clients on loopback, which all end when it is closed. */
final class Fleet implements AutoCloseable {
  static final String NAME = "prod/orders";

  final Identity orders = Identity.generate(NAME);
  final Identity checkout = Identity.generate("prod/checkout");
  final TrustAnchor pins = TrustAnchor.pinning(orders, checkout);
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  /** Counts a client's handshakes and reconnections that succeed. */
  static final class Events implements EventListener {
    final AtomicInteger handshakes = new AtomicInteger();
    final AtomicInteger reconnections = new AtomicInteger();

    @Override
    public void handshake(Reason failure) {
      handshakes.addAndGet(failure == null ? 1 : 0);
    }

    @Override
    public void reconnection(boolean resumed) {
      reconnections.addAndGet(resumed ? 1 : 0);
    }
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }

  static CompletableFuture<Void> inBackground(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  static String address(int port) {
    return "127.0.0.1:" + port;
  }

  static void awaitState(FrontEnd frontEnd, int port, State state) {
    soon().until(() -> frontEnd.instances().stream().anyMatch(each -> is(each, port, state)));
  }

  /** Asks, in a call that is not idempotent, for the label of the instance that answers. */
  static String who(GrapheneClient client) {
    return new String(client.send(Request.of("who", "")).body(), UTF_8);
  }

  /** Starts building an instance that answers "who" with its label, and "echo". */
  GrapheneServer.Builder instanceBuilder(String label) {
    return GrapheneServer.builder(orders)
        .host("127.0.0.1")
        .port(0)
        .pinnedKeys(pins)
        .allow("prod/checkout")
        .handleAsync("who", request -> CompletableFuture.completedFuture(Response.of(label)))
        .handle("echo", request -> Response.of(request.body()));
  }

  GrapheneServer instance(String label) {
    return start(instanceBuilder(label));
  }

  GrapheneServer start(GrapheneServer.Builder builder) {
    GrapheneServer server = builder.start();
    own(() -> server.shutdown(Duration.ZERO));
    return server;
  }

  FrontEnd.Builder frontEndBuilder(int... ports) {
    return FrontEnd.builder()
        .listen(address(0))
        .instances(Arrays.stream(ports).mapToObj(Fleet::address).toArray(String[]::new));
  }

  /** Starts a front end, and waits until it has found each of these instances ready. */
  FrontEnd frontEnd(int... ports) {
    FrontEnd frontEnd = start(frontEndBuilder(ports));
    Arrays.stream(ports).forEach(port -> awaitState(frontEnd, port, State.READY));
    return frontEnd;
  }

  FrontEnd start(FrontEnd.Builder builder) {
    FrontEnd frontEnd = builder.start();
    own(() -> frontEnd.shutdown(Duration.ZERO));
    return frontEnd;
  }

  GrapheneClient client(ConnectionPolicy policy, int... ports) {
    return client(policy, EventListener.NONE, ports);
  }

  GrapheneClient client(ConnectionPolicy policy, EventListener events, int... ports) {
    return own(clientBuilder(ports).connectionPolicy(policy).eventListener(events).build());
  }

  GrapheneClient.Builder clientBuilder(int... ports) {
    String addresses =
        Arrays.stream(ports).mapToObj(Fleet::address).collect(Collectors.joining(","));
    return GrapheneClient.builder(checkout).pinnedKeys(pins).target(NAME + "@" + addresses);
  }

  <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  @Override
  public void close() {
    for (AutoCloseable resource; (resource = started.poll()) != null; ) {
      try {
        resource.close();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }

  private static boolean is(InstanceStatus status, int port, State state) {
    return status.address().endsWith(":" + port) && status.state() == state;
  }
}
