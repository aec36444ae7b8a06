package io.graphene.cfe.internal.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.internal.call.Failures;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The pool in virtual time, with probes that a test scripts. Instances go by their ports. */
class PoolTest {
  private static final int PROBE_TIMEOUT_MILLIS = 2000;

  private final EmbeddedChannel thread = new EmbeddedChannel();
  private final Map<Integer, Message.Exp> answers = new HashMap<>();
  private final Set<Integer> silent = new HashSet<>();
  private Reason failure = Reason.UNREACHABLE;
  private int probes;
  private long now;
  @AutoClose private final Roster roster = new Roster(addresses(1, 2), null, Resolver.SYSTEM);
  private final Pool pool = new Pool(roster, this::probe, thread.eventLoop(), () -> now++);

  @BeforeEach
  void start() {
    thread.freezeTime();
    answer(1, 11, Health.READY);
    answer(2, 22, Health.READY);
    var _ = pool.start();
  }

  @Test
  void aReconThatComesBeforeTheFirstProbeWaitsForIt() {
    silent.add(2);
    var search = pool.awaitOwner(22);

    pass(1000);
    assertThat(search).isNotDone();
    silent.clear();
    pass(1200);

    assertThat(portOf(search)).isEqualTo(2);
  }

  @Test
  void oneMissedProbeCostsAnInstanceItsTurnButNotItsSessions() {
    pass(100);
    answers.remove(1);
    pass(1000);

    assertThat(nextPorts(3)).containsExactly(2, 2, 2);
    assertThat(pool.owner(11).address().getPort()).isEqualTo(1);
    assertThat(pool.next(List.of(pool.owner(22)))).isSameAs(pool.owner(11));

    answer(1, 11, Health.READY);
    pass(1000);
    assertThat(nextPorts(2)).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aBriefOutageGivesNoExp() {
    pass(100);
    answers.remove(1);
    var search = pool.awaitOwner(11);

    pass(800);
    assertThat(search).isNotDone();
    answer(1, 11, Health.READY);
    pass(200);

    assertThat(portOf(search)).isEqualTo(1);
  }

  @Test
  void anInstanceThatFallsSilentIsEjectedBeforeAClientGivesUpAndLaterReadmitted() {
    pass(100);
    silent.add(1);
    var search = pool.awaitOwner(11);

    pass(NANOSECONDS.toMillis(Pool.PATIENCE) - 100);
    assertThat(search).isCompletedWithValue(Optional.empty());
    assertThat(pool.instances().get(0).status().state()).isEqualTo(State.DOWN);
    assertThat(pool.owner(11)).isNull();

    silent.clear();
    pass(3000);
    assertThat(pool.owner(11)).isNotNull();
    assertThat(nextPorts(2)).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aProbeFromBeforeTheReconIsNoGroundForExp() {
    pass(10);
    answer(2, 33, Health.READY);
    var search = pool.awaitOwner(33);

    pass(50);
    assertThat(search).isNotDone();
    pass(150);

    assertThat(portOf(search)).isEqualTo(2);
    assertThat(pool.owner(22)).isNull();
  }

  @Test
  void probesThatCannotBeSentEjectNobodyAndGiveNoExp() {
    pass(100);
    answers.clear();
    failure = Reason.OVERLOADED;
    var search = pool.awaitOwner(33);

    pass(20_000);

    assertThat(search).isCompletedExceptionally();
    assertThat(nextPorts(2)).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void anUnknownRouteHasTheListReadAgain() {
    pass(200);
    answer(3, 33, Health.READY);
    roster.replace(addresses(1, 2, 3), null);

    var search = pool.awaitOwner(33);
    pass(50);

    assertThat(portOf(search)).isEqualTo(3);
  }

  @Test
  void aFloodOfUnknownRoutesSharesTenProbesASecond() {
    pass(1000);
    probes = 0;
    List<CompletableFuture<Optional<Instance>>> searches = new ArrayList<>();

    for (int i = 0; i < 100; i++) {
      LongStream.range(100, 200).mapToObj(pool::awaitOwner).forEach(searches::add);
      pass(10);
    }
    pass(200);

    assertThat(searches).allMatch(search -> Optional.empty().equals(search.getNow(null)));
    assertThat(probes).as("probes of two instances in 1.2 s").isBetween(2, 24);
  }

  @Test
  void searchesPastTheLimitAreRefusedAtOnce() {
    silent.add(1);
    var first = pool.awaitOwner(5);
    LongStream.range(1, Pool.MAX_WAITING).forEach(i -> pool.awaitOwner(5).isDone());
    var extra = pool.awaitOwner(5);

    pass(10);

    assertThat(first).isNotDone();
    assertThat(extra.handle((found, why) -> Failures.typed(why).reason()))
        .isCompletedWithValue(Reason.OVERLOADED);
  }

  @Test
  void aProcessWithTwoAddressesGetsOneTurn() {
    answer(3, 11, Health.READY);
    roster.replace(addresses(1, 2, 3), null);
    pass(100);

    assertThat(nextPorts(4)).containsExactlyInAnyOrder(1, 1, 2, 2);
  }

  @Test
  void anUnlistedInstanceIsKeptWhileItIsUsedAndForAnHourMore() {
    pass(100);
    Instance leaving = pool.owner(11);
    leaving.opened();
    roster.replace(addresses(2), null);
    jump(7200);
    leaving.closed();
    jump(3500);

    assertThat(pool.owner(11)).isSameAs(leaving);
    assertThat(nextPorts(2)).containsExactly(2, 2);

    jump(200);
    assertThat(pool.instances()).hasSize(1);
    assertThat(pool.owner(11)).isNull();
  }

  private CompletableFuture<Message.Exp> probe(InetSocketAddress address) {
    probes++;
    CompletableFuture<Message.Exp> result = new CompletableFuture<>();
    Runnable fail = () -> result.completeExceptionally(new GrapheneException(failure, "no"));
    if (silent.contains(address.getPort())) {
      var _ = thread.eventLoop().schedule(fail, PROBE_TIMEOUT_MILLIS, MILLISECONDS);
    } else if (answers.containsKey(address.getPort())) {
      result.complete(answers.get(address.getPort()));
    } else {
      fail.run();
    }
    return result;
  }

  private void answer(int port, long route, Health health) {
    answers.put(port, new Message.Exp(route, health));
  }

  private void pass(long millis) {
    for (long left = millis; left > 0; left -= 10) {
      advance(10);
    }
  }

  private void jump(long seconds) {
    advance(seconds * 1000);
    pass(100);
  }

  private void advance(long millis) {
    now += MILLISECONDS.toNanos(millis);
    thread.advanceTimeBy(millis, MILLISECONDS);
    thread.runScheduledPendingTasks();
    thread.runPendingTasks();
  }

  private List<Integer> nextPorts(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> pool.next(List.of()).address().getPort())
        .toList();
  }

  private static int portOf(CompletableFuture<Optional<Instance>> search) {
    assertThat(search).isCompleted();
    return search.join().orElseThrow().address().getPort();
  }

  private static List<Address> addresses(int... ports) {
    return Arrays.stream(ports).mapToObj(port -> new Address("127.0.0.1", port)).toList();
  }
}
