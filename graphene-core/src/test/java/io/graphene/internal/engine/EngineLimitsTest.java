package io.graphene.internal.engine;

import static io.graphene.sim.Insider.call;
import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.call.Workers;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What happens past the engine's bounds and deadlines, in virtual time. */
class EngineLimitsTest {
  private final World world = new World();

  @Test
  void aStreamThatPassesItsCreditEndsTheConnection() {
    // A reader that takes nothing, and so gives no credit.
    StreamEnd stalled =
        (StreamEnd)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StreamEnd.class},
                (self, method, args) -> null);
    world.handler = call -> call.accept(stalled);
    Insider client = Insider.client(world, World.UNSIGNED);
    client.send(new Frame.Call(1, true, 60_000, "echo", Map.of(), new Frame.Body(0, Slice.EMPTY)));
    world.settle();
    Frame piece = new Frame.Data(1, Slice.of(new byte[MuxStream.FIRST_WINDOW / 4]));

    for (int i = 0; i < 4; i++) {
      client.send(piece);
    }
    world.settle();
    assertThat(world.endings).isEmpty();

    client.send(new Frame.Data(1, Slice.of(new byte[1])));
    world.settle();
    assertThat(world.endings).containsExactly(Reason.MALFORMED);
  }

  @Test
  void aFastStreamsWindowStopsGrowing() {
    List<Tape> ends = world.client().openStream();

    ends.get(0).play(new byte[12 << 20]);
    world.time.until(() -> ends.get(1).received.size() == 12 << 20);

    assertThat(world.instance().bufferedBytes()).isEqualTo(2 << 20);
  }

  @Test
  void aClientWhoseBuffersAreFullOpensNoStream() {
    World.Client client = world.client();
    client.engine.budget.take(Budget.defaultLimit());

    var opening = client.engine.submit((OutgoingRequest) request(""), new Tape());

    assertThat(reasonOf(() -> world.time.await(opening))).isEqualTo(Reason.OVERLOADED);
    assertThat(world.ran).isEmpty();
  }

  @Test
  void datagramsThatCannotLeaveAreDroppedPastTheirQueue() {
    List<Tape> ends = world.client().openStream();
    world.lastWire().client.stall(true);

    long taken =
        IntStream.range(0, 10)
            .filter(i -> ends.get(0).stream.sendDatagram(new byte[50_000]))
            .count();
    world.lastWire().client.stall(false);
    world.settle();

    assertThat(taken).isEqualTo(5);
    assertThat(ends.get(1).datagrams).hasSize(5);
  }

  @Test
  void tooManyCallsUnderOneSignatureEndTheConnection() {
    Insider.client(world, World.SIGNED)
        .send(LongStream.rangeClosed(1, 257).mapToObj(n -> call(n, "")).toArray(Frame[]::new));
    world.settle();

    assertThat(world.endings).containsExactly(Reason.MALFORMED);
    assertThat(world.ran).isEmpty();
  }

  @Test
  void aCallThatItsClientNeverResetsEndsTenSecondsAfterItsDeadline() {
    world.handler = call -> {};
    Insider client = Insider.client(world, World.UNSIGNED);
    client.send(new Frame.Call(1, false, 1000, "echo", Map.of(), new Frame.Body(0, Slice.EMPTY)));

    world.time.pass(ofSeconds(10));
    assertThat(client.frames()).noneMatch(Frame.Reset.class::isInstance);

    world.time.pass(ofSeconds(2));
    assertThat(client.frames())
        .filteredOn(Frame.Reset.class::isInstance)
        .extracting(frame -> ((Frame.Reset) frame).why().reason())
        .containsExactly(Reason.DEADLINE_EXCEEDED);
  }

  @Test
  void aClientThatPingsButDoesNotReadIsCutOffAfter45Seconds() {
    Insider client = Insider.client(world, World.UNSIGNED);
    client.wire().instance.stall(true);

    for (int second = 0; second < 47; second++) {
      assertThat(world.endings.isEmpty() || second > 45).isTrue();
      client.send(new Frame.Ping());
      world.time.pass(ofSeconds(1));
    }

    assertThat(world.endings).containsExactly(Reason.CONNECTION_LOST);
  }

  @Test
  void aClientGivesAHandshakeTenSeconds() {
    world.impersonated = true;
    var call = world.client().start(request("").timeout(ofSeconds(15)));

    world.time.pass(Duration.ofMillis(9900));
    assertThat(world.wires).hasSize(1);

    assertThat(failureOf(() -> world.time.await(call)))
        .hasMessageContaining("no handshake within 10 s");
    assertThat(world.wires).hasSize(2);
  }

  @Test
  void aPoolWhoseQueueIsFullRefusesAsOverloaded() {
    ExecutorService pool = Workers.pool("limits-test", 1, 2);
    CompletableFuture<Void> release = new CompletableFuture<>();
    IntStream.range(0, 3).forEach(task -> pool.execute(release::join));

    Throwable refusal = catchThrowable(() -> pool.execute(release::join));
    release.complete(null);
    pool.shutdown();

    assertThat(Failures.typed(refusal).reason()).isEqualTo(Reason.OVERLOADED);
  }

  @Test
  void aPubThatNoWorkerTakesIsRefusedAsOverloaded() {
    Insider.client(world, World.SIGNED);
    byte[] pub = world.lastWire().client.sent.get(0);
    world.workers =
        task -> {
          throw new RejectedExecutionException();
        };

    world.dial().client.inject(pub);
    world.settle();

    assertThat(world.endings).containsExactly(Reason.OVERLOADED);
  }
}
