package io.graphene.instance.calls;

import io.graphene.Identity;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.testing.Cleanup;
import java.time.Duration;

/** A client's and a service's pinned identities, and everything that a test starts with them. */
final class Pair extends Cleanup {
  final Identity orders = Identity.generate("prod/orders");
  final Identity checkout = Identity.generate("prod/checkout");
  final TrustAnchor pins = TrustAnchor.pinning(orders, checkout);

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
    keep(() -> server.shutdown(Duration.ZERO));
    return server;
  }

  GrapheneClient build(GrapheneClient.Builder builder) {
    return keep(builder.build());
  }

  /** Starts a server, and returns a client of it. */
  GrapheneClient connect(GrapheneServer.Builder server) {
    return build(client(start(server).port()));
  }
}
