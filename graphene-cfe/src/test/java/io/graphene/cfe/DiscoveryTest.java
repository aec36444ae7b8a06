package io.graphene.cfe;

import static io.graphene.ConnectionPolicy.KEEP_OPEN;
import static io.graphene.ConnectionPolicy.NEW_SESSION;
import static io.graphene.ConnectionPolicy.RECONNECT;
import static io.graphene.cfe.Fleet.address;
import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Fleet.who;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.abort;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.cfe.FrontEnd.InstanceStatus;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.Directories;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Names, files and lists that change while everything runs. */
@Execution(ExecutionMode.CONCURRENT)
class DiscoveryTest {
  private static final String HERE = "127.0.0.1";
  private static final String THERE = "127.0.0.2";

  @AutoClose private final Fleet fleet = new Fleet();
  private final FakeDns dns = new FakeDns();
  private final GrapheneServer here = fleet.instance("here");
  private final int port = here.port();

  @Test
  void aNameStandsForAllOfItsAddressesAsTheyChange() {
    startThere();
    dns.answer(HERE);
    FrontEnd frontEnd = frontEndByName();
    GrapheneClient loyal = fleet.client(RECONNECT, frontEnd.port());
    assertThat(who(loyal)).isEqualTo("here");

    dns.answer(HERE, THERE);
    awaitRotation(frontEnd, HERE + ":" + port, THERE + ":" + port);
    dns.answer(THERE);
    awaitRotation(frontEnd, THERE + ":" + port);

    assertThat(who(fleet.client(NEW_SESSION, frontEnd.port()))).isEqualTo("there");
    assertThat(who(loyal)).isEqualTo("here");
    assertThat(dns.ranOnEventLoop).isFalse();
  }

  @Test
  void aFrontEndStartsBeforeItsNameResolvesAndKeepsTheLastAnswer() {
    FrontEnd frontEnd = frontEndByName();
    assertThat(frontEnd.isReady()).isFalse();

    dns.answer(HERE);
    assertThat(who(fleet.client(NEW_SESSION, frontEnd.port()))).isEqualTo("here");

    dns.answer();
    int lookups = dns.lookups.get();
    soon().until(() -> dns.lookups.get() >= lookups + 2);
    awaitRotation(frontEnd, address(port));
  }

  @Test
  void aLookupThatHangsHoldsUpNoOtherInstanceAndCausesNoExp() throws Exception {
    FakeInstance named = fleet.own(new FakeInstance(1));
    dns.answer(HERE);
    dns.gate = new CompletableFuture<>();
    FrontEnd frontEnd =
        fleet.start(
            fleet.frontEndBuilder(port).instances("slow.test:" + named.port()).resolver(dns));
    assertThat(who(fleet.client(NEW_SESSION, frontEnd.port()))).isEqualTo("here");

    fleet.own(Wire.to(frontEnd.port())).send(Wire.recon(1));
    soon().during(Duration.ofMillis(500)).until(() -> frontEnd.counts().expired() == 0);
    assertThat(dns.lookups).hasValue(1);
    dns.gate.complete(null);

    named.accept(Wire.recon(1));
  }

  @Test
  void aClientFollowsANameThatAppearsLateAndThenMoves() {
    startThere();
    GrapheneClient client =
        fleet.own(
            new ClientRuntime(
                Directories.open(fleet.checkout, fleet.pins),
                Clock.systemUTC(),
                ClientSettings.of(
                    new Proposal(Fleet.NAME, (SuiteSpec) Suite.DEFAULT, true), KEEP_OPEN),
                List.of(new Address("orders.test", port)),
                dns));
    GrapheneException failure = failureOf(() -> who(client));
    assertThat(failure.reason()).isEqualTo(Reason.UNREACHABLE);
    assertThat(failure).hasMessageContaining("orders.test does not resolve");

    dns.answer(HERE);
    assertThat(who(client)).isEqualTo("here");

    dns.answer(THERE);
    here.close();
    assertThat(who(client)).isEqualTo("there");
    assertThat(dns.ranOnEventLoop).isFalse();
  }

  @Test
  void aFileIsFollowed(@TempDir Path folder) throws IOException {
    int other = fleet.instance("other").port();
    Path file = Files.writeString(folder.resolve("instances"), address(port));
    FrontEnd frontEnd = fleet.start(fleet.frontEndBuilder().instancesFile(file));
    awaitRotation(frontEnd, address(port));

    Files.writeString(file, address(other));

    awaitRotation(frontEnd, address(other));
    assertThat(who(fleet.client(NEW_SESSION, frontEnd.port()))).isEqualTo("other");
  }

  @Test
  void aReplacementThatFailsKeepsTheRunningList(@TempDir Path folder) {
    FrontEnd frontEnd = frontEndByName();
    dns.answer(HERE);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> frontEnd.replaceInstances(List.of(address(1), "nowhere"), null));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> frontEnd.replaceInstances(List.of(), null));
    assertThat(
            reasonOf(() -> frontEnd.replaceInstances(List.of(address(1)), folder.resolve("none"))))
        .isEqualTo(Reason.BAD_CONFIGURATION);

    int lookups = dns.lookups.get();
    soon().until(() -> dns.lookups.get() > lookups);
    awaitRotation(frontEnd, address(port));
  }

  @Test
  void aPortInUseIsOneClearError() {
    assertThat(failureOf(() -> fleet.frontEndBuilder(port).listen(address(port)).start()))
        .hasMessageStartingWith("cannot listen on " + address(port));
  }

  private FrontEnd frontEndByName() {
    return fleet.start(fleet.frontEndBuilder().instances("orders.test:" + port).resolver(dns));
  }

  private void startThere() {
    try {
      fleet.start(fleet.instanceBuilder("there").host(THERE).port(port));
    } catch (GrapheneException e) {
      abort("this system has no second loopback address: " + e.getMessage());
    }
  }

  private static void awaitRotation(FrontEnd frontEnd, String... addresses) {
    soon()
        .untilAsserted(() ->
            assertThat(frontEnd.instances())
                .filteredOn(each -> each.listed() && each.state() == State.READY)
                .map(InstanceStatus::address)
                .containsExactly(addresses));
  }
}
