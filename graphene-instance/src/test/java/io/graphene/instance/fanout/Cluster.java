package io.graphene.instance.fanout;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.IncomingRequest;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.ClientPlan;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.Target;
import io.graphene.client.internal.fanout.Bounds;
import io.graphene.client.internal.fanout.FanOutRuntime;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.json.Json;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.receipt.ReceiptFile;
import io.graphene.testing.Cleanup;
import io.graphene.testing.Relay;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** A controller, members of one name, and everything that a test starts with them. */
final class Cluster extends Cleanup {
  static final String NAME = "jobs/worker";

  final Identity controller = Identity.generate("jobs/controller");
  final List<Identity> members = new ArrayList<>();
  final TrustAnchor pins;

  /** Every request that reached a handler. */
  final List<IncomingRequest> served = new CopyOnWriteArrayList<>();

  /** The method "hold" answers once this is complete. The method "echo" answers at once. */
  final CompletableFuture<Void> release = new CompletableFuture<>();

  private final List<GrapheneServer> servers = new ArrayList<>();

  Cluster() {
    Identity first = Identity.generate(NAME);
    members.add(first);
    while (members.size() < 4) {
      members.add(first.newMember());
    }
    List<Identity> all = new ArrayList<>(members);
    all.add(controller);
    pins = TrustAnchor.pinning(all.toArray(Identity[]::new));
  }

  GrapheneServer.Builder server(int member) {
    return GrapheneServer.builder(members.get(member))
        .host("127.0.0.1")
        .port(0)
        .ioThreads(1)
        .pinnedKeys(pins)
        .allow(controller.name())
        .handleAsync("echo", request -> serve(request, completedFuture(null)))
        .handleAsync("hold", request -> serve(request, release));
  }

  /** Starts a server, and returns its port. */
  int start(GrapheneServer.Builder builder) {
    GrapheneServer server = builder.start();
    servers.add(server);
    keep(() -> server.shutdown(Duration.ZERO));
    return server.port();
  }

  /** Starts one instance for each of the first members, and returns their ports. */
  List<Integer> start(int count) {
    return IntStream.range(0, count).mapToObj(i -> start(server(i))).toList();
  }

  /** Returns the sessions that the instances hold, together. */
  int sessions() {
    return servers.stream().mapToInt(GrapheneServer::sessions).sum();
  }

  Relay relay(int port) {
    return keep(new Relay(port));
  }

  GrapheneClient.Builder client(List<Integer> ports) {
    return GrapheneClient.builder(controller).pinnedKeys(pins).target(target(ports));
  }

  FanOut fanOut(List<Integer> ports) {
    return build(FanOut.builder(client(ports)));
  }

  /** Returns a fan-out whose round has bounds that the API does not offer. */
  FanOut fanOut(List<Integer> ports, Bounds bounds) {
    ClientSettings settings =
        ClientSettings.of(
            new Proposal(NAME, (SuiteSpec) Suite.DEFAULT, true), ConnectionPolicy.KEEP_OPEN);
    ClientPlan plan =
        new ClientPlan(
            Directories.open(controller, pins, List.of(SuiteSpec.DEFAULT)),
            Clock.systemUTC(),
            settings,
            Target.parse(target(ports)).addresses(),
            Resolver.SYSTEM,
            false);
    return keep(new FanOutRuntime(plan, bounds));
  }

  FanOut build(FanOut.Builder builder) {
    return keep(builder.build());
  }

  /** Names the PUB behind each request served: its binding is a hash of the PUB's keys. */
  List<String> pubs() {
    return served.stream()
        .map(request -> request.receipt().orElseThrow().toJson())
        .map(json -> Json.read(json, ReceiptFile.class, "the receipt").binding())
        .map(HexFormat.of()::formatHex)
        .toList();
  }

  static List<Request> tasks(String method, int count) {
    return IntStream.range(0, count).mapToObj(i -> Request.of(method, "task " + i)).toList();
  }

  static Reason reason(Outcome outcome) {
    return outcome.failure().orElseThrow().reason();
  }

  static boolean mayHaveRun(Outcome outcome) {
    return outcome.failure().orElseThrow().mayHaveRun();
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(60, SECONDS).pollInterval(Duration.ofMillis(5)).until(condition);
  }

  private CompletableFuture<Response> serve(IncomingRequest request, CompletableFuture<Void> go) {
    served.add(request);
    return go.thenApply(now -> Response.of(request.body()));
  }

  private static String target(List<Integer> ports) {
    return NAME + "@" + String.join(",", ports.stream().map(port -> "127.0.0.1:" + port).toList());
  }
}
