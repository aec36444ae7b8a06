package io.graphene.instance.fanout;

import static io.graphene.client.FanOut.Outcome.Keying.SHARED;
import static io.graphene.instance.fanout.Cluster.mayHaveRun;
import static io.graphene.instance.fanout.Cluster.reason;
import static io.graphene.instance.fanout.Cluster.tasks;
import static io.graphene.instance.fanout.Cluster.until;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.testing.Relay;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A step's bounds, and the ways in which it ends. */
@Timeout(120)
class StepTest {
  private final Cluster cluster = new Cluster();
  private final int port = cluster.start(1).get(0);
  private final List<Outcome> heard = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aTaskIsMadeOnlyWhenThereIsRoomForIt() {
    FanOut fanOut = cluster.build(builder(20).concurrency(3));
    List<Integer> inFlight = new CopyOnWriteArrayList<>();

    var step =
        fanOut.streamAsync(
            i -> {
              inFlight.add(inFlight.size() + 1 - heard.size());
              return Request.of("hold", "");
            },
            heard::add);

    until(() -> cluster.sessions() == 20 && cluster.served.size() == 3);
    assertThat(inFlight).hasSize(3);
    cluster.release.complete(null);
    step.join();
    assertThat(inFlight).hasSize(20).allMatch(count -> count <= 3);
    assertThat(heard).extracting(Outcome::index).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  void aCallbackThatBlocksDoesNotHoldUpTheRound() {
    FanOut fanOut = cluster.build(builder(10));
    CompletableFuture<Request> task = new CompletableFuture<>();

    var step = fanOut.streamAsync(i -> task.join(), heard::add);

    until(() -> cluster.sessions() == 10);
    task.complete(Request.of("echo", ""));
    step.join();
    assertThat(heard).hasSize(10).allMatch(outcome -> outcome.failure().isEmpty());
  }

  @Test
  void eachInstanceFailsForItsOwnReason() {
    Clock late = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(10));
    int skewed = cluster.start(cluster.server(1).clock(late));
    FanOut fanOut = cluster.fanOut(List.of(port, skewed, port, port));

    List<Outcome> outcomes =
        fanOut.send(
            List.of(
                Request.of("echo", "fine"),
                Request.of("echo", ""),
                Request.of("absent", ""),
                Request.of("hold", "").timeout(Duration.ofMillis(100))));

    assertThat(outcomes.get(0).response().text()).isEqualTo("fine");
    assertThat(outcomes.subList(1, 4))
        .extracting(Cluster::reason)
        .containsExactly(Reason.CLOCK_SKEW, Reason.UNKNOWN_METHOD, Reason.DEADLINE_EXCEEDED);
    assertThatThrownBy(outcomes.get(1)::response).isSameAs(outcomes.get(1).failure().orElseThrow());
  }

  @Test
  void cancellingTellsHandlersAndReportsWhichTasksMayHaveRun() {
    FanOut fanOut = cluster.build(builder(5).concurrency(2));
    var step = fanOut.streamAsync(tasks("hold", 5)::get, heard::add);
    until(() -> cluster.served.size() == 2);

    step.cancel(false);

    until(() -> heard.size() == 5);
    assertThat(heard).extracting(Cluster::reason).containsOnly(Reason.CANCELLED);
    List<String> ran = cluster.served.stream().map(request -> request.text()).toList();
    assertThat(heard).allMatch(each -> mayHaveRun(each) == ran.contains("task " + each.index()));
    cluster.served.forEach(request -> request.cancellation().toCompletableFuture().join());
    assertThat(fanOut.send(tasks("echo", 5))).extracting(Outcome::keying).containsOnly(SHARED);
  }

  @Test
  void anInterruptCancelsTheStep() {
    FanOut fanOut = cluster.build(builder(2));
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> fanOut.stream(tasks("hold", 2)::get, heard::add))
        .isInstanceOf(GrapheneException.class);

    assertThat(Thread.interrupted()).isTrue();
    until(() -> heard.size() == 2);
    assertThat(heard).extracting(Cluster::reason).containsOnly(Reason.CANCELLED);
  }

  @Test
  void theStepsDeadlineEndsTasksThatRunOrWait() {
    Relay silent = cluster.relay(port);
    silent.hang(true);
    var client = cluster.client(List.of(port, port, silent.port())).timeout(Duration.ofHours(1));
    FanOut fanOut =
        cluster.build(FanOut.builder(client).concurrency(1).stepTimeout(Duration.ofMillis(300)));

    List<Outcome> outcomes = fanOut.send(tasks("hold", 3));

    assertThat(outcomes).extracting(Cluster::reason).containsOnly(Reason.DEADLINE_EXCEEDED);
    assertThat(outcomes).filteredOn(Cluster::mayHaveRun).hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void closingKeepsTheResponsesThatHadCome() {
    AtomicInteger calls = new AtomicInteger();
    AtomicInteger handshakes = new AtomicInteger();
    EventListener events =
        new EventListener() {
          @Override
          public void handshake(Reason failure) {
            handshakes.incrementAndGet();
          }

          @Override
          public void call(long nanos, Reason failure) {
            calls.incrementAndGet();
          }
        };
    FanOut fanOut =
        cluster.build(FanOut.builder(cluster.client(nCopies(2, port)).eventListener(events)));
    var step = fanOut.sendAsync(List.of(Request.of("echo", "kept"), Request.of("hold", "")));
    until(() -> calls.get() == 1 && cluster.served.size() == 2);

    fanOut.close();

    assertThat(handshakes).hasValue(2);
    assertThat(step.join().get(0).response().text()).isEqualTo("kept");
    assertThat(reason(step.join().get(1))).isEqualTo(Reason.CLOSED);
    assertThat(mayHaveRun(step.join().get(1))).isTrue();
    assertThatThrownBy(() -> fanOut.send(tasks("echo", 2))).hasMessage("the fan-out was closed");
    until(() -> cluster.sessions() == 0);
  }

  @Test
  void aTaskThatCannotBeMadeFailsOnlyItsInstance() {
    List<Request> tooFew = tasks("echo", 1);

    cluster.build(builder(2)).stream(tooFew::get, heard::add);

    assertThat(heard).hasSize(2);
    for (Outcome outcome : heard) {
      if (outcome.index() == 0) {
        assertThat(outcome.response().text()).isEqualTo("task 0");
      } else {
        assertThat(outcome.failure().orElseThrow())
            .hasCauseInstanceOf(IndexOutOfBoundsException.class);
        assertThat(mayHaveRun(outcome)).isFalse();
      }
    }
  }

  @Test
  void aListenerThatThrowsStopsTheStep() {
    FanOut fanOut = cluster.build(builder(5).concurrency(1));
    RuntimeException full = new IllegalStateException("the disk is full");

    assertThatThrownBy(() ->
            fanOut.stream(
                tasks("echo", 5)::get,
                outcome -> {
                  throw full;
                }))
        .isInstanceOf(GrapheneException.class)
        .cause()
        .isSameAs(full);
    assertThat(cluster.served).hasSize(1);
  }

  @Test
  void aStepCanStartFromTheEndOfTheLastOne() {
    FanOut fanOut = cluster.build(builder(2));
    var both = fanOut.sendAsync(tasks("hold", 2)).thenApply(first -> fanOut.send(tasks("echo", 2)));

    cluster.release.complete(null);

    assertThat(both.join()).extracting(Outcome::keying).containsOnly(Outcome.Keying.REUSED);
  }

  @Test
  void misuseIsRefusedWithItsFix() {
    FanOut fanOut = cluster.build(builder(2));
    assertThatThrownBy(() -> fanOut.send(tasks("echo", 3)))
        .hasMessageContaining("one task for each instance");
    assertThatThrownBy(() -> builder(1).concurrency(0)).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> builder(FanOut.MAX_INSTANCES + 1).build())
        .hasMessage("20001 instances are past the limit of 20000; split the job");

    var step = fanOut.sendAsync(tasks("hold", 2));

    assertThatThrownBy(() -> fanOut.send(tasks("echo", 2))).hasMessageContaining("is running");
    assertThatThrownBy(fanOut::rekey).hasMessageContaining("is running");
    cluster.release.complete(null);
    assertThat(step.join()).allMatch(outcome -> outcome.failure().isEmpty());
  }

  private FanOut.Builder builder(int sessions) {
    return FanOut.builder(cluster.client(nCopies(sessions, port)));
  }
}
