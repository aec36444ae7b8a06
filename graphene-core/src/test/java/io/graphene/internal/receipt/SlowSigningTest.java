package io.graphene.internal.receipt;

import static io.graphene.sim.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** SLH-DSA's signatures are slow to make, and so large that two of them fill half a record. */
class SlowSigningTest {
  private static final SuiteSpec SLOW = SuiteSpec.parse("ml-kem-768+slh-dsa-128f+aes-256-gcm");

  private final World world = new World();
  private final Deque<Runnable> parked = new ArrayDeque<>();
  private final World.Client slow =
      world.client(new Proposal(World.SERVICE, SLOW, true), ConnectionPolicy.KEEP_OPEN);

  SlowSigningTest() {
    world.admission = new Admission(name -> true, Set.of(SLOW, SuiteSpec.DEFAULT), false, false);
  }

  @Test
  void bothSidesSignOnWorkersWhileOtherConnectionsGoOn() {
    World.Client quick = world.client();
    quick.call("quick");
    slow.call("slow");
    world.workers = parked::add;

    CompletableFuture<Response> call = slow.start(request("held"));
    world.settle();
    assertThat(quick.call("past the request")).isEqualTo("past the request");
    assertThat(world.bodiesRun()).doesNotContain("held");

    parked.remove().run();
    world.settle();
    assertThat(quick.call("past the response")).isEqualTo("past the response");
    assertThat(world.bodiesRun()).contains("held");
    assertThat(call).isNotDone();

    parked.remove().run();
    assertThat(world.time.await(call).text()).isEqualTo("held");
  }

  @Test
  void callsOfEverySizeShareRecordsAndEachGetsATrueReceipt() {
    List<byte[]> bodies =
        IntStream.of(40_000, 0, 31_000, 10, 10, 70_000, 5).mapToObj(byte[]::new).toList();

    var calls = bodies.stream().map(body -> slow.start(Request.of("echo", body))).toList();

    for (int i = 0; i < bodies.size(); i++) {
      Receipt receipt = world.time.await(calls.get(i)).receipt().orElseThrow();
      receipt.verify(world.clientKeys.anchor());
      assertThat(receipt.matchesRequest(bodies.get(i))).isTrue();
      assertThat(receipt.matchesResponse(bodies.get(i))).isTrue();
    }
  }

  @Test
  void aCallCancelledWhileItIsBeingSignedLeavesTheConnectionSound() {
    slow.call("first");
    world.workers = parked::add;
    CompletableFuture<Response> call = slow.start(request("cancelled"));
    world.settle();

    call.cancel(true);
    world.settle();
    world.workers = world.time;
    parked.remove().run();

    assertThat(slow.call("next")).isEqualTo("next");
    assertThat(world.wires).hasSize(1);
  }

  @Test
  void aReplyToACallThatIsStillBeingSignedIsRefused() {
    world.impersonated = true;
    CompletableFuture<Response> call = slow.start(request("held"));
    Insider instance = Insider.instance(world);
    // The ACK is read on a worker; the signing after it is parked.
    world.workers =
        task -> {
          world.workers = parked::add;
          world.time.execute(task);
        };
    world.time.until(() -> !parked.isEmpty());

    instance.send(new Frame.Reply(1, 0, 0, Map.of(), new Frame.Body(0, Slice.EMPTY)));
    world.settle();

    assertThat(instance.frames())
        .anyMatch(frame ->
            frame instanceof Frame.Close close
                && close.why().toString().contains("Reply frame is out of place"));
    assertThat(call.isDone() && !call.isCompletedExceptionally()).isFalse();
  }

  @Test
  void aCallThatNoWorkerCouldSignRunsOnceOnTheNextConnection() {
    slow.call("first");
    world.workers =
        task -> {
          world.workers = world.time;
          throw new RejectedExecutionException();
        };

    assertThat(slow.call("second")).isEqualTo("second");
    assertThat(world.bodiesRun()).containsExactly("first", "second");
    assertThat(world.wires).hasSize(2);
  }

  @Test
  void aBodyThatSignaturesCrowdOutOfOneRecordCountsAgainstTheWindow() {
    int[] sizes = {16 << 20, 16 << 20, 32_000};
    world.handler = call -> {};
    var calls = IntStream.of(sizes).mapToObj(size -> slow.start(request("wait"))).toList();
    world.time.until(() -> world.ran.size() == sizes.length);
    Wire wire = world.lastWire();

    for (int i = 0; i < sizes.length; i++) {
      world.ran.get(i).respond(Response.of(new byte[sizes[i]]));
    }
    world.time.until(() -> wire.instance.sent.size() > 40 || wire.client.isClosed());

    assertThat(wire.client.isClosed()).isFalse();
    assertThat(calls).noneMatch(CompletableFuture::isCompletedExceptionally);
  }
}
