package io.graphene.cli.demo;

import static io.graphene.ConnectionPolicy.NEW_SESSION;
import static io.graphene.ConnectionPolicy.RECONNECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.cfe.FrontEnd;
import io.graphene.cks.KeyServer;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.Units;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.Pins;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** What the demonstration shows. It checks each claim that it prints, and fails if one is false. */
final class Tour {
  private static final String SERVICE = "prod/orders";
  private static final String CALLER = "prod/checkout";
  private static final int INSTANCES = 3;
  private static final int WARM_UP_CALLS = 100;
  private static final byte[] BODY = "%-100s".formatted("order 42: two crates").getBytes(UTF_8);

  private final PrintStream out;
  private final KeyServer keyServer;
  private final List<Identity> members = new ArrayList<>();
  private final Identity caller;
  private final FrontEnd frontEnd;

  /** A call on a connection of its own, with the bytes that the front end relayed for it. */
  private record Exchange(int instance, long nanos, long sent, long received, boolean resumed) {}

  /** Starts the servers, and says so. */
  Tour(Deployment deployment, PrintStream out) {
    this.out = out;
    out.println("1. Start a key server, enrol the members by join token, and start the service.");
    keyServer = deployment.startKeyServer();
    out.printf("   key server  %s%n", Address.of(keyServer.address()));
    List<Address> instances = new ArrayList<>();
    for (int number = 1; number <= INSTANCES; number++) {
      Identity member = keyServer.enrol(SERVICE, deployment.folder("instance-" + number));
      Address address = deployment.startInstance(member, CALLER);
      members.add(member);
      instances.add(address);
      out.printf("   instance %d  %s  %s, key %s%n", number, address, SERVICE, member.keyId());
    }
    frontEnd = deployment.startFrontEnd(instances);
    out.printf("   front end   %s  holds no keys%n", Address.of(frontEnd.address()));
    caller = keyServer.enrol(CALLER, deployment.folder("caller"));
    out.printf("   caller      %s, key %s%n", CALLER, caller.keyId());
  }

  void show() throws InterruptedException {
    await(
        () -> frontEnd.instances().stream().allMatch(each -> each.state() == FrontEnd.State.READY));
    try (GrapheneClient newcomer = client(caller, NEW_SESSION).build();
        GrapheneClient regular = client(caller, RECONNECT).build()) {
      for (int i = 0; i < WARM_UP_CALLS; i++) {
        newcomer.send(Request.of("echo", BODY));
        regular.send(Request.of("echo", BODY));
      }
      newSessions(newcomer);
      reconnections(newcomer);
      receipt(regular);
    }
    stranger();
    out.printf(
        "%nThe times follow only %d calls of warm-up, with every part in one JVM.%n"
            + "'graphene bench' measures a warm one.%n",
        2 * WARM_UP_CALLS);
  }

  private void newSessions(GrapheneClient client) throws InterruptedException {
    out.printf(
        "%n2. New sessions go round-robin. Each line is a connection with one signed call of %d"
            + " bytes.%n",
        BODY.length);
    List<Integer> order = new ArrayList<>();
    for (int i = 0; i < 2 * INSTANCES; i++) {
      order.add(print(exchange(client)).instance());
    }
    List<Integer> round = order.subList(0, INSTANCES);
    expect(
        Set.copyOf(round).size() == INSTANCES
            && order.subList(INSTANCES, order.size()).equals(round),
        "the sessions did not go round-robin");
  }

  private void reconnections(GrapheneClient others) throws InterruptedException {
    out.printf(
        "%n3. A RECON needs no handshake. It returns to its own instance, although other sessions%n"
            + "   move the round-robin on between these lines.%n");
    try (GrapheneClient client = client(caller, RECONNECT).build()) {
      int home = print(exchange(client)).instance();
      for (int i = 0; i < INSTANCES; i++) {
        Exchange again = print(exchange(client));
        expect(again.resumed() && again.instance() == home, "a RECON did not find its instance");
        exchange(others);
      }
    }
  }

  private void receipt(GrapheneClient client) {
    out.printf("%n4. A third party verifies a receipt offline, with only the trust anchor.%n");
    Response response = client.send(Request.of("echo", BODY));
    byte[] file = response.receipt().orElseThrow().toJson();
    TrustAnchor anchor = TrustAnchor.load(keyServer.folder().trustFile());
    Receipt receipt = Receipt.parse(file);
    long start = System.nanoTime();
    receipt.verify(anchor);
    boolean matches = receipt.matchesRequest(BODY) && receipt.matchesResponse(response.body());
    long nanos = System.nanoTime() - start;
    expect(matches, "the receipt does not match its call");
    out.printf("   the receipt (%,d bytes) is verified in %s%n", file.length, Units.millis(nanos));
    out.printf(
        "   instance %d gave this response to this request from %s%n",
        numberOf(receipt.signer().keyId()), receipt.recipient().name());
    byte[] altered = response.body().clone();
    altered[0] ^= 1;
    expect(!receipt.matchesResponse(altered), "the receipt matches an altered response");
    out.printf("   with one bit of the response changed, it does not match%n");
  }

  private void stranger() {
    out.printf("%n5. An unknown caller takes the name %s, with a key of its own.%n", CALLER);
    GrapheneClient.Builder impostor =
        client(Identity.generate(CALLER), NEW_SESSION).pinnedKeys(publicKeysOfService());
    long start = System.nanoTime();
    try (GrapheneClient client = impostor.build()) {
      client.send(Request.of("echo", BODY));
      expect(false, "an unknown caller was served");
    } catch (GrapheneException e) {
      if (e.reason() != Reason.UNKNOWN_KEY) {
        throw e;
      }
      out.printf(
          "   refused in %s with %s:%n", Units.millis(System.nanoTime() - start), e.reason());
      out.printf("   %s%n", e.getMessage());
    }
  }

  /**
   * Returns all that is public about the service, so that a stranger gets as far as an instance.
   */
  private Pins publicKeysOfService() {
    try (KeyDirectory directory = Directories.open(members.get(0), null)) {
      byte[] sealingKey = Waiting.result(() -> directory.sealingKey(SERVICE)).publicValue();
      return new Pins(List.of(new Pins.Member(directory.self().record(), sealingKey)));
    }
  }

  private GrapheneClient.Builder client(Identity identity, ConnectionPolicy policy) {
    return GrapheneClient.builder(identity)
        .target(SERVICE + "@" + Address.of(frontEnd.address()))
        .connectionPolicy(policy);
  }

  private Exchange exchange(GrapheneClient client) throws InterruptedException {
    FrontEnd.Counts before = countsWhenIdle();
    long start = System.nanoTime();
    Response response = client.send(Request.of("echo", BODY));
    long nanos = System.nanoTime() - start;
    FrontEnd.Counts after = countsWhenIdle();
    expect(Arrays.equals(response.body(), BODY), "the echo differs from the request");
    return new Exchange(
        numberOf(response.peer().keyId()),
        nanos,
        after.bytesFromClients() - before.bytesFromClients(),
        after.bytesFromInstances() - before.bytesFromInstances(),
        after.reconnections() > before.reconnections()
            && after.newSessions() == before.newSessions());
  }

  private FrontEnd.Counts countsWhenIdle() throws InterruptedException {
    await(() -> frontEnd.counts().open() == 0 && frontEnd.counts().pending() == 0);
    return frontEnd.counts();
  }

  private Exchange print(Exchange call) {
    out.printf(
        "   %-5s -> instance %d  %9s  %,5d bytes sent  %,5d received%n",
        call.resumed() ? "RECON" : "PUB",
        call.instance(),
        Units.millis(call.nanos()),
        call.sent(),
        call.received());
    return call;
  }

  private int numberOf(String keyId) {
    return members.stream().map(Identity::keyId).toList().indexOf(keyId) + 1;
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      expect(System.nanoTime() - start < SECONDS.toNanos(30), "the front end did not settle");
      Thread.sleep(1);
    }
  }

  private static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new Failure(otherwise + "; GRAPHENE_LOG=debug shows what the servers did");
    }
  }
}
