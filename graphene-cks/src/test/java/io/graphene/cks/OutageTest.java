package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.call;
import static io.graphene.cks.Fleet.callOnce;
import static io.graphene.cks.Fleet.eventually;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.ServerDirectory;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.testing.Relay;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest extends FleetTest {
  @Test
  void knownPeersRestartAndWorkWhileTheKeyServerHangs() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity orders = fleet.enrol("orders");
    callOnce(checkout, fleet.echo(orders));
    String hung = fleet.hungAddress();

    GrapheneServer restarted = fleet.echo(orders.withKeyServers(hung));
    GrapheneClient client = fleet.client(checkout.withKeyServers(hung), restarted);

    // A peer that waited for the key server would need five seconds.
    assertThat(client.send(Request.of("echo", "hi").timeout(Duration.ofMillis(4500))).text())
        .isEqualTo("hi");
    assertThat(restarted.isReady()).isTrue();
  }

  @Test
  void pastTheStalenessLimitPeersRefuseAndThenRecoverUnaided() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity strict = fleet.enrol("orders").withStalenessLimit(Duration.ofSeconds(2));
    GrapheneServer orders = fleet.echo(strict);
    GrapheneClient client = fleet.client(checkout, orders);
    eventually(() -> call(client));

    fleet.keyServer().close();

    eventually(() -> assertThat(orders.isReady()).isFalse());
    eventually(() -> assertFails(Reason.STALE_TRUST, () -> call(client)));
    assertThat(fleet.echo(strict).isReady()).as("a restart does not reset the age").isFalse();

    fleet.start(KeyServer.Settings.DEFAULT);
    eventually(() -> call(client));
    eventually(() -> assertThat(orders.isReady()).isTrue());
  }

  @Test
  void aStrangerDuringAnOutageIsToldThatTheKeyServerIsAway() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    GrapheneServer orders = fleet.echo(fleet.enrol("orders"));
    fleet.keyServer().close();

    assertFails(Reason.KEY_SERVER_UNAVAILABLE, () -> callOnce(checkout, orders));
  }

  @Test
  void aPeerPassesOverAHungAddress() {
    fleet.init();
    String live = Address.of(fleet.keyServer().address()).toString();
    Identity checkout = fleet.enrol("checkout").withKeyServers(fleet.hungAddress(), live);

    callOnce(checkout, fleet.echo(fleet.enrol("orders")));
  }

  @Test
  void theKeyServersHostNameMayResolveLateAndThenMove() throws IOException {
    fleet.init();
    Identity victim = fleet.enrol("victim");
    int port = fleet.keyServer().address().getPort();
    AtomicReference<String> host = new AtomicReference<>();
    Resolver resolver =
        name -> {
          if (host.get() == null) {
            throw new UnknownHostException(name);
          }
          return Resolver.SYSTEM.resolve(host.get());
        };
    Identity checkout = fleet.enrol("checkout").withKeyServers("keys.test:" + port);
    KeyDirectory directory =
        fleet.keep(ServerDirectory.open(EnrolledIdentity.of(checkout), resolver));
    assertThat(reasonOf(() -> directory.record(id(victim)).join()))
        .isEqualTo(Reason.KEY_SERVER_UNAVAILABLE);

    host.set("127.0.0.1");
    await()
        .atMost(Fleet.PATIENCE)
        .ignoreExceptions()
        .until(() -> directory.record(id(victim)).join().name().equals("victim"));

    fleet.keyServer().close();
    fleet.keep(
        KeyServer.start(
            fleet.folder().path(), KeyServer.Settings.DEFAULT.at(new Address("127.0.0.2", port))));
    host.set("127.0.0.2");
    fleet
        .keep(
            new Admin(
                Identity.load(fleet.folder().adminFolder()).withKeyServers("127.0.0.2:" + port)))
        .revoke("victim");

    eventually(() -> assertFails(Reason.REVOKED, () -> directory.checkStanding(id(victim))));
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1})
  void aClockThatStepsAnHourCutsNoStreamAndStopsNoRevocation(int hours) throws IOException {
    SteppedClock clock = new SteppedClock();
    fleet.init(Duration.ofMinutes(5), clock);
    Identity checkout = fleet.enrol("checkout");
    Identity victim = fleet.enrol("victim");
    Identity strict = fleet.enrol("orders").withStalenessLimit(Duration.ofMinutes(10));
    GrapheneServer orders = fleet.serve(fleet.echoBuilder(strict).clock(clock));
    GrapheneClient doomed = fleet.client(victim, orders);
    call(doomed);
    try (GrapheneStream stream = fleet.client(checkout, orders).openStream("pipe")) {
      clock.step(Duration.ofHours(hours));
      fleet.admin().revoke("victim");

      eventually(() -> assertFails(Reason.REVOKED, () -> call(doomed)));
      Fleet.bounce(stream);
      assertThat(orders.isReady()).isTrue();

      clock.step(Duration.ofHours(-hours));
      Fleet.bounce(stream);
      callOnce(fleet.enrol("later"), orders);
    }
  }

  @Test
  void aDamagedCacheIsFetchedAgain() throws IOException {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    GrapheneServer orders = fleet.echo(fleet.enrol("orders"));
    callOnce(checkout, orders);
    try (Stream<Path> files = Files.list(dir.resolve("checkout/cache"))) {
      for (Path file : files.toList()) {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 9));
      }
    }
    Files.writeString(dir.resolve("checkout/revocations.jsonl"), "{\"form");

    callOnce(checkout, orders);
  }

  @Test
  void aListThatHasLostItsEndDoesNotPassForFresh() throws IOException {
    fleet.init();
    Identity victim = fleet.enrol("victim");
    Identity orders = fleet.enrol("orders");
    Path list = dir.resolve("orders/revocations.jsonl");
    byte[] older = Files.readAllBytes(list);
    fleet.admin().revoke("victim");
    fleet.directory(orders).close();
    fleet.keyServer().close();

    Files.write(list, older);

    assertFails(Reason.STALE_TRUST, () -> fleet.directory(orders).checkStanding(id(victim)));
  }

  @Test
  void aFollowerLeavesAReplicaThatHangs() {
    fleet.init();
    Identity victim = fleet.enrol("victim");
    List<Relay> replicas =
        Stream.generate(() -> fleet.keep(new Relay(fleet.keyServer().address().getPort())))
            .limit(2)
            .toList();
    // Silence at the second address makes the peer start with the first.
    replicas.get(1).hang(true);
    KeyDirectory peer =
        fleet.directory(
            fleet
                .enrol("peer")
                .withKeyServers(replicas.get(0).address(), replicas.get(1).address()));
    replicas.get(1).hang(false);

    replicas.get(0).hang(true);
    fleet.admin().revoke("victim");

    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(victim))));
  }
}
