package io.graphene.instance.fanout;

import static io.graphene.client.FanOut.Outcome.Keying.NONE;
import static io.graphene.client.FanOut.Outcome.Keying.RECOVERY;
import static io.graphene.client.FanOut.Outcome.Keying.REUSED;
import static io.graphene.client.FanOut.Outcome.Keying.SHARED;
import static io.graphene.instance.fanout.Cluster.mayHaveRun;
import static io.graphene.instance.fanout.Cluster.reason;
import static io.graphene.instance.fanout.Cluster.tasks;
import static io.graphene.instance.fanout.Cluster.until;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.IncomingRequest;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.internal.fanout.Bounds;
import io.graphene.testing.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which PUB keys whom, and how long its keys last. */
@Timeout(120)
class RoundTest {
  private static final Duration NEVER = Duration.ofHours(1);

  private final Cluster cluster = new Cluster();

  @AfterEach
  void stop() {
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "paper"})
  void eachMemberAnswersItsOwnTaskUnderOnePub(String name) {
    Suite suite = Suite.parse(name);
    List<Integer> ports =
        IntStream.range(0, 4).mapToObj(i -> cluster.start(cluster.server(i).suite(suite))).toList();
    FanOut fanOut = cluster.build(FanOut.builder(cluster.client(ports).suite(suite)));
    List<Request> tasks = tasks("echo", 4);

    List<Outcome> outcomes = fanOut.send(tasks);

    for (int i = 0; i < 4; i++) {
      Outcome outcome = outcomes.get(i);
      Response response = outcome.response();
      assertThat(outcome.index()).isEqualTo(i);
      assertThat(outcome.address()).isEqualTo("127.0.0.1:" + ports.get(i));
      assertThat(outcome.keying()).isEqualTo(SHARED);
      assertThat(response.text()).isEqualTo("task " + i);
      assertThat(response.peer().keyId()).isEqualTo(cluster.members.get(i).keyId());
      response.receipt().orElseThrow().verify(cluster.pins);
      assertThat(response.receipt().orElseThrow().matchesRequest(tasks.get(i).body())).isTrue();
    }
    assertThat(fanOut.send(tasks)).extracting(Outcome::keying).containsOnly(REUSED);
    assertThat(cluster.served).hasSize(8);
    assertThat(Set.copyOf(cluster.pubs())).hasSize(1);
  }

  @Test
  void onePubKeysMoreInstancesThanEitherBoundOnFewThreads() {
    FanOut fanOut = cluster.build(FanOut.builder(cluster.client(many(300))).concurrency(7));
    int before = Thread.activeCount();

    List<Outcome> outcomes = fanOut.send(tasks("echo", 300));

    assertThat(outcomes).allMatch(each -> each.response().text().equals("task " + each.index()));
    assertThat(outcomes).extracting(Outcome::keying).containsOnly(SHARED);
    assertThat(Set.copyOf(cluster.pubs())).hasSize(1);
    assertThat(Thread.activeCount() - before)
        .isLessThan(10 + 3 * Runtime.getRuntime().availableProcessors());
  }

  @Test
  void theRoundsKeysAreErasedWhileTasksStillRunOrWait() {
    int port = cluster.start(1).get(0);
    Relay silent = cluster.relay(port);
    silent.hang(true);
    FanOut fanOut =
        cluster.fanOut(List.of(silent.port(), port, port), new Bounds(1, null, 1, NEVER, NEVER));
    var step = fanOut.sendAsync(tasks("hold", 3));
    until(() -> silent.connections() == 1);
    List<byte[]> keys = keysOfRound(fanOut);
    assertThat(keys).noneMatch(RoundTest::isBlank);

    silent.hang(false);
    silent.cut();

    until(() -> cluster.served.size() == 1 && keys.stream().allMatch(RoundTest::isBlank));
    cluster.release.complete(null);
    assertThat(step.join()).extracting(Outcome::keying).containsExactly(RECOVERY, SHARED, SHARED);
  }

  @Test
  void theRoundsKeysAreErasedWhenItIsCancelled() {
    Relay silent = cluster.relay(cluster.start(1).get(0));
    silent.hang(true);
    FanOut fanOut = cluster.fanOut(nCopies(3, silent.port()), new Bounds(1, null, 2, NEVER, NEVER));
    var step = fanOut.sendAsync(tasks("echo", 3));
    until(() -> silent.connections() == 2);
    List<byte[]> keys = keysOfRound(fanOut);
    assertThat(keys).noneMatch(RoundTest::isBlank);

    step.cancel(false);

    until(() -> keys.stream().allMatch(RoundTest::isBlank));
  }

  @Test
  void anInstanceThatMissesTheRoundGetsAPubOfItsOwnAndRunsItsTaskOnce() {
    List<Integer> ports = cluster.start(3);
    Relay flaky = cluster.relay(ports.get(2));
    flaky.hang(true);
    FanOut fanOut = cluster.fanOut(List.of(ports.get(0), ports.get(1), flaky.port()));
    var step = fanOut.sendAsync(tasks("echo", 3));
    until(() -> cluster.served.size() == 2 && flaky.connections() == 1);

    flaky.hang(false);
    flaky.cut();

    assertThat(step.join()).extracting(Outcome::keying).containsExactly(SHARED, SHARED, RECOVERY);
    assertThat(step.join().get(2).response().text()).isEqualTo("task 2");
    List<String> pubs = cluster.pubs();
    assertThat(pubs).hasSize(3);
    assertThat(pubs.get(0)).isEqualTo(pubs.get(1)).isNotEqualTo(pubs.get(2));
  }

  @Test
  void silentInstancesHoldUpNeitherTheRoundNorTheTasksOfTheRest() {
    int port = cluster.start(1).get(0);
    Relay silent = cluster.relay(port);
    silent.hang(true);
    List<Integer> ports = new ArrayList<>(nCopies(4, silent.port()));
    ports.add(port);
    FanOut fanOut = cluster.fanOut(ports, new Bounds(5, null, 2, Duration.ofMillis(100), NEVER));
    List<Outcome> heard = new CopyOnWriteArrayList<>();

    var step = fanOut.streamAsync(tasks("echo", 5)::get, heard::add);

    until(() -> !heard.isEmpty());
    assertThat(heard).extracting(Outcome::index).containsExactly(4);
    // Had the round waited out their handshakes, they would have been dialled again by now.
    assertThat(silent.connections()).isLessThanOrEqualTo(4);
    assertThat(step).isNotDone();
  }

  @Test
  void deadInstancesTakeTheirTurnsAfterTheLiveOnes() {
    int port = cluster.start(1).get(0);
    Relay dead = cluster.relay(port);
    dead.close();
    FanOut fanOut =
        cluster.fanOut(List.of(dead.port(), port, port), new Bounds(1, null, 1, NEVER, NEVER));
    List<Outcome> heard = new ArrayList<>();

    fanOut.stream(tasks("echo", 3)::get, heard::add);

    assertThat(heard).extracting(Outcome::index).containsExactly(1, 2, 0);
    assertThat(heard).extracting(Outcome::keying).containsExactly(SHARED, SHARED, NONE);
    assertThat(reason(heard.get(2))).isEqualTo(Reason.UNREACHABLE);
    assertThat(mayHaveRun(heard.get(2))).isFalse();
  }

  @Test
  void aPubThatHasGrownOldIsNotSentToFurtherInstances() {
    FanOut fanOut = cluster.fanOut(many(3), new Bounds(3, null, 1, NEVER, Duration.ZERO));

    assertThat(fanOut.send(tasks("echo", 3))).extracting(Outcome::keying).containsOnly(SHARED);
    assertThat(cluster.pubs()).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void rekeyingGivesAllInstancesOneNewPub() {
    FanOut fanOut = cluster.fanOut(cluster.start(3));
    fanOut.send(tasks("echo", 3));

    fanOut.rekey();

    assertThat(fanOut.send(tasks("echo", 3))).extracting(Outcome::keying).containsOnly(SHARED);
    List<String> pubs = cluster.pubs();
    assertThat(pubs.subList(0, 3)).containsOnly(pubs.get(0));
    assertThat(pubs.subList(3, 6)).containsOnly(pubs.get(3)).doesNotContain(pubs.get(0));
    until(() -> cluster.sessions() == 3);
  }

  @Test
  void thePolicyOfNewSessionsRekeysAtEveryStep() {
    var client = cluster.client(many(3)).connectionPolicy(ConnectionPolicy.NEW_SESSION);
    FanOut fanOut = cluster.build(FanOut.builder(client));

    fanOut.send(tasks("echo", 3));

    assertThat(fanOut.send(tasks("echo", 3))).extracting(Outcome::keying).containsOnly(SHARED);
    assertThat(Set.copyOf(cluster.pubs())).hasSize(2);
  }

  @Test
  void aTaskWhoseAnswerIsLostIsNotSentAgainAndItsInstanceJoinsTheNextRound() {
    List<Integer> ports = cluster.start(2);
    Relay flaky = cluster.relay(ports.get(1));
    FanOut fanOut = cluster.fanOut(List.of(ports.get(0), flaky.port()));
    var step = fanOut.sendAsync(List.of(Request.of("echo", "safe"), Request.of("hold", "lost")));
    until(() -> cluster.served.size() == 2);

    flaky.cut();

    Outcome lost = step.join().get(1);
    assertThat(reason(lost)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(mayHaveRun(lost)).isTrue();
    assertThat(cluster.served).extracting(IncomingRequest::text).containsOnlyOnce("lost");
    assertThat(fanOut.send(tasks("echo", 2)))
        .extracting(Outcome::keying)
        .containsExactly(REUSED, SHARED);
  }

  @Test
  void withNoSealingKeyEveryInstanceFailsAndNoneIsDialled() {
    Relay relay = cluster.relay(cluster.start(1).get(0));
    var client = cluster.client(List.of(1)).target("jobs/other@" + relay.address());

    List<Outcome> outcomes = cluster.build(FanOut.builder(client)).send(tasks("echo", 1));

    assertThat(outcomes).extracting(Cluster::reason).containsExactly(Reason.UNKNOWN_NAME);
    assertThat(relay.connections()).isZero();
  }

  private List<Integer> many(int sessions) {
    return nCopies(sessions, cluster.start(1).get(0));
  }

  /** Returns the very arrays that hold the PUB's X25519 key and Noise's chaining key. */
  private static List<byte[]> keysOfRound(FanOut fanOut) {
    var pub = assertThat(fanOut).extracting("last.round.pub");
    return List.of(
        (byte[]) pub.extracting("ephemeral.secret.bytes").actual(),
        (byte[]) pub.extracting("afterPub.chain.bytes").actual());
  }

  private static boolean isBlank(byte[] key) {
    return Arrays.equals(key, new byte[key.length]);
  }
}
