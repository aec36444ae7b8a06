package io.graphene.cli.fleet;

import static io.graphene.cli.fleet.Load.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.TrustAnchor;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Running;
import io.graphene.cli.harness.StatusPages;
import io.graphene.client.GrapheneClient;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three instances and a front end, all real processes, under calls that are not idempotent. An
 * instance stores each request's receipt before it answers, so the receipts say what ran where.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no SIGTERM")
class RollingRestartTest {
  private final Identity checkout = Identity.generate("prod/checkout");
  private final Identity orders = Identity.generate("prod/orders");
  private final List<Identity> members = List.of(orders, orders.newMember(), orders.newMember());
  private final List<Running> instances = new ArrayList<>();
  private final List<Running> processes = new ArrayList<>();
  @TempDir private Path folder;
  private Running cfe;

  @BeforeEach
  void startFleet() {
    TrustAnchor.savePins(pins(), checkout, members.get(0), members.get(1), members.get(2));
    for (Identity member : members) {
      member.save(folder.resolve(member.keyId()));
      instances.add(startInstance(member, "127.0.0.1:0"));
    }
    Cli command = Cli.graphene("cfe", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0");
    instances.forEach(instance -> command.with("--instance", instance.address()));
    cfe = start(command);
    awaitAllReady();
  }

  @AfterEach
  void stopFleet() {
    processes.forEach(Running::close);
  }

  @Test
  void aRollingRestartFailsNoCallAndRepeatsNone() throws IOException {
    Load load = new Load(this::client);
    try (load) {
      for (int i = 0; i < members.size(); i++) {
        String keyId = members.get(i).keyId();
        awaitAnswerFrom(load, keyId);
        instances.get(i).stop().ok();
        load.awaitProgress();
        instances.set(i, startInstance(members.get(i), instances.get(i).address()));
        awaitAnswerFrom(load, keyId);
      }
    }

    assertThat(load.failed).isEmpty();
    assertThat(ranOn(members)).containsExactlyInAnyOrderElementsOf(load.answered.keySet());
  }

  @Test
  void killingAnInstanceFailsOnlyCallsThatCouldHaveReachedIt() throws IOException {
    String victim = members.get(0).keyId();
    Load load = new Load(this::client);
    try (load) {
      awaitAnswerFrom(load, victim);
      instances.get(0).kill();
      load.awaitProgress();
    }

    assertThat(ranOn(members)).doesNotHaveDuplicates().containsAll(load.answered.keySet());
    assertThat(ranOn(members.subList(1, 3))).noneMatch(load.failed::containsKey);
    assertThat(load.failed.values())
        .allMatch(failure -> failure.why().reason() == Reason.OUTCOME_UNKNOWN)
        .allMatch(
            failure ->
                failure.lastInstance().equals(victim)
                    || failure.policy() == ConnectionPolicy.NEW_SESSION,
            "had its session there, or was making a new one")
        .map(Load.Failure::caller)
        .doesNotHaveDuplicates();
  }

  private Running startInstance(Identity member, String address) {
    // With a day of grace, it exits only because every client has left.
    return start(
        Cli.graphene("instance", "--echo", "--listen", address, "--grace", "24h")
            .with("--identity", folder.resolve(member.keyId()), "--pinned", pins())
            .with("--allow", checkout.name(), "--receipts", receipts(member)));
  }

  private Running start(Cli command) {
    Running process = command.child().start();
    processes.add(process);
    return process;
  }

  private void awaitAllReady() {
    StatusPages status = new StatusPages(cfe);
    soon().until(() -> status.metric("graphene_cfe_instances{state=\"ready\"}") == members.size());
  }

  private static void awaitAnswerFrom(Load load, String keyId) {
    int before = Collections.frequency(load.answered.values(), keyId);
    soon().until(() -> Collections.frequency(load.answered.values(), keyId) > before);
  }

  private GrapheneClient.Builder client() {
    return GrapheneClient.builder(checkout)
        .pinnedKeys(TrustAnchor.load(pins()))
        .target(orders.name() + "@" + cfe.address());
  }

  /** Returns the id of each call that these members ran, once for each time that it ran. */
  private List<String> ranOn(List<Identity> some) throws IOException {
    List<String> ids = new ArrayList<>();
    for (Identity member : some) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(receipts(member), "*.json")) {
        for (Path file : files) {
          ids.add(Receipt.parse(Files.readAllBytes(file)).headers().get(Load.ID));
        }
      }
    }
    return ids;
  }

  private Path receipts(Identity member) {
    return folder.resolve("receipts-" + member.keyId());
  }

  private Path pins() {
    return folder.resolve("pins.json");
  }
}
