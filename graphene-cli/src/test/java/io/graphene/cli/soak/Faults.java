package io.graphene.cli.soak;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.cli.harness.Cli;
import io.graphene.client.GrapheneClient;
import io.graphene.testing.Background;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/** Restarts servers, and rotates and revokes keys, one thing at a time and round and round. */
final class Faults {
  private static final Duration PERIOD = Duration.ofSeconds(5);

  /** A call may leave with a reconnection for 8 s after the last answer of a killed instance. */
  private static final Duration LEASE = Duration.ofSeconds(10);

  /** The time that peers have to find a key server again. */
  private static final Duration RETURN = Duration.ofSeconds(10);

  private final Run run;
  private final Fleet fleet;
  private final Outages outages;
  private final Map<String, Integer> counts = new TreeMap<>();
  private int turn;

  private record Fault(String name, Background.Task task, boolean early) {}

  Faults(Run run, Fleet fleet, Outages outages) {
    this.run = run;
    this.fleet = fleet;
    this.outages = outages;
    List<Fault> round =
        List.of(
            new Fault("SIGKILL of the key server", () -> restartKeyServer(true), true),
            new Fault("SIGKILL of an instance", this::killInstance, false),
            new Fault("SIGTERM of the key server", () -> restartKeyServer(false), true),
            new Fault("crowd of unfinished PUBs", this::crowd, false),
            new Fault("rotation of the clients' key", () -> rotate(Callers.IDENTITY), false),
            new Fault("rotation of an instance's key", () -> rotate(fleet.steady().name), false),
            new Fault("SIGTERM of an instance", this::stopInstance, false),
            new Fault("rotation of the sealing key", this::rotateSealingKey, false),
            new Fault("rotation of the key server's root", this::rotateRoot, false),
            new Fault("revocation", this::revoke, false));
    run.repeat("a fault", PERIOD, () -> inject(round.get(turn++ % round.size())));
  }

  String judge() {
    return counts.entrySet().stream()
        .map(each -> "%5d x %s".formatted(each.getValue(), each.getKey()))
        .collect(joining("\n", "Faults\n", ""));
  }

  private void inject(Fault fault) throws Exception {
    // Later on the key server is left running, so that a leak in it can show too.
    if (!fault.early
        || run.elapsed().compareTo(Trend.warmUp(run.length).multipliedBy(2).dividedBy(3)) < 0) {
      System.out.printf("%5d s  %s%n", run.elapsed().toSeconds(), fault.name);
      fault.task.run();
      counts.merge(fault.name, 1, Integer::sum);
    }
  }

  private void restartKeyServer(boolean kill) throws IOException {
    String address = fleet.keyServer.address();
    Outages.Outage outage = outages.begin(Outages.Kind.KEY_SERVER, run.elapsed());
    fleet.keyServer.end(kill);
    fleet.keyServer.start(address);
    outage.endAt(run.elapsed().plus(RETURN));
  }

  /** Its successor has another port, as on a platform that moves what it restarts. */
  private void killInstance() throws IOException {
    Server victim = victim();
    Outages.Outage outage = outages.begin(Outages.Kind.INSTANCE, run.elapsed());
    victim.end(true);
    outage.endAt(run.elapsed().plus(LEASE));
    victim.start(Server.ANY_PORT);
    fleet.listInstances();
    fleet.awaitAllReady();
  }

  /** No outage begins, since a drain must fail nothing. */
  private void stopInstance() throws IOException {
    Server victim = victim();
    String address = victim.address();
    victim.end(false);
    victim.start(address);
    fleet.awaitAllReady();
  }

  /** They hold more bytes than a server's whole heap. */
  private void crowd() throws IOException, InterruptedException {
    for (Server server : List.of(fleet.frontEnd, fleet.steady())) {
      try (Crowd crowd = new Crowd(server)) {
        crowd.join(2500, Crowd.NEARLY_ALL);
        run.pause(Duration.ofSeconds(2));
      }
    }
  }

  private Server victim() {
    return fleet.instances.get(ThreadLocalRandom.current().nextInt(1, fleet.instances.size()));
  }

  private void rotate(String identity) {
    Cli.graphene("keys", "rotate", "--identity", fleet.folder.resolve(identity)).run().ok();
  }

  private void rotateSealingKey() {
    fleet.admin().rotateSealingKey(Fleet.SERVICE);
  }

  private void rotateRoot() {
    Cli.graphene("cks", "rotate", "--dir", fleet.keys()).run().ok();
  }

  private void revoke() throws IOException {
    Identity doomed = fleet.enrol("prod/doomed", "doomed-" + turn);
    try (GrapheneClient client = fleet.client(doomed, fleet.steady()).build();
        GrapheneStream stream = Work.open(client)) {
      Work.echo(stream);
      fleet.admin().revoke(doomed.keyId());
      assertThatIOException()
          .as("the stream of a revoked caller")
          .isThrownBy(() -> stream.input().read())
          .withCauseInstanceOf(GrapheneException.class);
      await("a revoked caller is refused").until(() -> isRevoked(client));
    }
  }

  private static boolean isRevoked(GrapheneClient client) throws IOException {
    try {
      Work.idempotent(100).run(client);
      return false;
    } catch (GrapheneException e) {
      return e.reason() == Reason.REVOKED;
    }
  }
}
