package io.graphene.instance.calls;

import io.graphene.Identity;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** A client's and a service's pinned identities, and everything that a test starts with them. */
final class Pair implements AutoCloseable {
  final Identity orders = Identity.generate("prod/orders");
  final Identity checkout = Identity.generate("prod/checkout");
  final TrustAnchor pins = TrustAnchor.pinning(orders, checkout);
  private final Deque<Runnable> stops = new ArrayDeque<>();

  GrapheneServer.Builder server() {
    return GrapheneServer.builder(orders)
        .host("127.0.0.1")
        .port(0)
        .pinnedKeys(pins)
        .allow("prod/checkout");
  }

  GrapheneServer.Builder echoServer() {
    return server().handle("echo", request -> Response.of(request.body()));
  }

  GrapheneClient.Builder client(int port) {
    return GrapheneClient.builder(checkout)
        .pinnedKeys(pins)
        .target("prod/orders@127.0.0.1:" + port);
  }

  GrapheneServer start(GrapheneServer.Builder builder) {
    GrapheneServer server = builder.start();
    stops.push(() -> server.shutdown(Duration.ZERO));
    return server;
  }

  GrapheneClient build(GrapheneClient.Builder builder) {
    GrapheneClient client = builder.build();
    stops.push(client::close);
    return client;
  }

  /** Starts a server, and returns a client of it. */
  GrapheneClient connect(GrapheneServer.Builder server) {
    return build(client(start(server).port()));
  }

  @Override
  public void close() {
    stops.forEach(Runnable::run);
  }
}
