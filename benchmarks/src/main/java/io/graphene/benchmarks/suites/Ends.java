package io.graphene.benchmarks.suites;

import static io.graphene.benchmarks.peers.EchoServer.HOST;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;

/** The two ends of a Graphene channel in one suite, with the defaults. */
final class Ends {
  private final Suite suite;
  private final Identity service;
  private final Identity caller;
  private final TrustAnchor pins;

  Ends(Suite suite) {
    this.suite = suite;
    service = Identity.generate("prod/orders", suite);
    caller = Identity.generate("prod/checkout", suite);
    pins = TrustAnchor.pinning(service, caller);
  }

  GrapheneServer.Builder server() {
    return GrapheneServer.builder(service)
        .host(HOST)
        .port(0)
        .pinnedKeys(pins)
        .allow(caller.name())
        .suite(suite);
  }

  GrapheneClient client(int port) {
    return GrapheneClient.builder(caller)
        .target(service.name() + "@" + HOST + ":" + port)
        .pinnedKeys(pins)
        .suite(suite)
        .build();
  }
}
