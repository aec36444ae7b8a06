package io.graphene.benchmarks.harness;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.nio.file.Path;
import java.util.Collections;

/** A service and its caller, which pin each other's keys and meet on loopback. */
public record Ends(Identity service, Identity caller, Suite suite) {
  private static final String HOST = "127.0.0.1";

  /** Makes new keys for a suite. */
  public static Ends generate(Suite suite) {
    return new Ends(
        Identity.generate("prod/orders", suite), Identity.generate("prod/checkout", suite), suite);
  }

  /** Writes new keys into a folder, for ends in separate processes. */
  public static void makeKeys(Path folder) {
    Ends ends = generate(Suite.DEFAULT);
    ends.service.save(folder.resolve("service"));
    ends.caller.save(folder.resolve("caller"));
  }

  /** Reads what {@link #makeKeys} wrote. */
  public static Ends load(Path folder, Suite suite) {
    return new Ends(
        Identity.load(folder.resolve("service")), Identity.load(folder.resolve("caller")), suite);
  }

  public TrustAnchor pins() {
    return TrustAnchor.pinning(service, caller);
  }

  /** Returns a server on any free port. */
  public GrapheneServer.Builder server() {
    return GrapheneServer.builder(service)
        .host(HOST)
        .port(0)
        .pinnedKeys(pins())
        .allow(caller.name())
        .suite(suite);
  }

  public GrapheneClient.Builder client(int port) {
    return GrapheneClient.builder(caller).target(target(port, 1)).pinnedKeys(pins()).suite(suite);
  }

  /** Returns a target in which one port stands for this many instances. */
  public String target(int port, int instances) {
    return service.name()
        + "@"
        + String.join(",", Collections.nCopies(instances, HOST + ":" + port));
  }
}
