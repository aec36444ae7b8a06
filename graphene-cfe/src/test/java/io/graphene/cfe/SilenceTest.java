package io.graphene.cfe;

import static io.graphene.ConnectionPolicy.KEEP_OPEN;
import static io.graphene.cfe.Fleet.awaitState;
import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Fleet.who;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.wire.Message;
import io.graphene.testing.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What only a timer can notice or mend, on default settings. Each test waits ten seconds or more,
 * so they run side by side. A call that succeeds has done so within its default 30 seconds.
 */
@Execution(ExecutionMode.CONCURRENT)
class SilenceTest {
  @AutoClose private final Fleet fleet = new Fleet();
  private final AtomicInteger runs = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theNextCallSurvivesARelayThatForgotTheIdleFlow(boolean beforeFrontEnd) {
    int instance = countingInstance(CompletableFuture.completedFuture(Response.of("done")));
    Relay relay = fleet.own(new Relay(beforeFrontEnd ? fleet.frontEnd(instance).port() : instance));
    int entrance = beforeFrontEnd ? relay.port() : fleet.frontEnd(relay.port()).port();
    Fleet.Events events = new Fleet.Events();
    GrapheneClient client = fleet.client(KEEP_OPEN, events, entrance);
    who(client);

    relay.forget();

    assertThat(client.send(Request.of("count", "")).body()).asString().isEqualTo("done");
    assertThat(runs).hasValue(1);
    assertThat(events.handshakes).hasValue(1);
    assertThat(events.reconnections).hasValue(1);
  }

  @Test
  @Tag("every-transport")
  void aClientMovesOnFromABusyInstanceThatVanishes() {
    Relay path = fleet.own(new Relay(countingInstance(new CompletableFuture<>())));
    FrontEnd frontEnd = fleet.frontEnd(path.port(), fleet.instance("other").port());
    GrapheneClient client = fleet.client(KEEP_OPEN, frontEnd.port());
    CompletableFuture<Response> busy = client.sendAsync(Request.of("count", ""));
    soon().until(() -> runs.get() == 1);

    path.hang(true);

    assertThat(client.send(Request.of("who", "").idempotent()).body())
        .asString()
        .isEqualTo("other");
    assertThat(reasonOf(busy::join)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(runs).hasValue(1);
    awaitState(frontEnd, path.port(), State.DOWN);
    path.hang(false);
    awaitState(frontEnd, path.port(), State.READY);
  }

  @Test
  void aClientMovesOnFromABusyFrontEndThatVanishes() {
    int instance = countingInstance(new CompletableFuture<>());
    Relay path = fleet.own(new Relay(fleet.frontEnd(instance).port()));
    GrapheneClient client = fleet.client(KEEP_OPEN, path.port(), fleet.frontEnd(instance).port());
    CompletableFuture<Response> busy = client.sendAsync(Request.of("count", ""));
    soon().until(() -> runs.get() == 1);

    path.hang(true);

    assertThat(who(client)).isEqualTo("counting");
    assertThat(reasonOf(busy::join)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(runs).hasValue(1);
  }

  @Test
  void theLoadEvensOutAfterARollingRestart() {
    List<String> labels = List.of("a", "b", "c");
    List<GrapheneServer> servers = labels.stream().map(fleet::instance).toList();
    FrontEnd frontEnd = fleet.frontEnd(servers.stream().mapToInt(GrapheneServer::port).toArray());
    List<GrapheneClient> clients =
        Stream.generate(() -> fleet.client(KEEP_OPEN, frontEnd.port())).limit(12).toList();
    List<String> served = new ArrayList<>();
    Runnable callAll =
        () -> {
          served.clear();
          clients.forEach(client -> served.add(who(client)));
        };
    callAll.run();

    for (int i = 0; i < servers.size(); i++) {
      int port = servers.get(i).port();
      // With a day of grace, this returns only because idle connections do not delay it.
      servers.get(i).shutdown(Duration.ofDays(1));
      callAll.run();
      fleet.start(fleet.instanceBuilder(labels.get(i)).port(port));
      awaitState(frontEnd, port, State.READY);
    }

    soon()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(() -> {
          callAll.run();
          assertThat(labels).allMatch(label -> Collections.frequency(served, label) >= 3);
        });
  }

  @Test
  void connectionsThatNeverOpenAreTimedOut() throws Exception {
    FrontEnd frontEnd = fleet.frontEnd(fleet.own(new FakeInstance(1)).port());
    Wire silent = fleet.own(Wire.to(frontEnd.port()));
    Wire partial = fleet.own(Wire.to(frontEnd.port())).send(Arrays.copyOf(Wire.PUB.encode(), 100));

    partial.expect(new Message.ClearErr(Reason.CONNECTION_LOST)).expectEnd();
    silent.expectEnd();

    soon().until(() -> frontEnd.counts().pending() == 0);
  }

  @Test
  void aStrangerWhomTheInstanceTurnedAwayCannotKeepItsPlace() throws Exception {
    FakeInstance instance = fleet.own(new FakeInstance(1));
    FrontEnd frontEnd = fleet.frontEnd(instance.port());
    Wire stranger = fleet.own(Wire.to(frontEnd.port())).send(Wire.recon(1));
    instance.accept(Wire.recon(1)).socket.shutdownOutput();
    stranger.expectEnd();

    soon()
        .pollInterval(Duration.ofMillis(200))
        .until(() -> catchIOException(() -> stranger.send(Wire.request(1))) != null);

    soon().until(() -> frontEnd.counts().open() == 0);
  }

  @Test
  void aPubWaitsForTheOnlyInstanceUntilItsTimeIsUp() throws Exception {
    FakeInstance instance = fleet.own(new FakeInstance(1));
    FrontEnd frontEnd = fleet.frontEnd(instance.port());

    Wire client = fleet.own(Wire.to(frontEnd.port())).send(Wire.PUB);

    client.expect(new Message.ClearErr(Reason.UNREACHABLE)).expectEnd();
    instance.accept(Wire.PUB).expectEnd();
    assertThat(frontEnd.counts().open()).isZero();
  }

  @Test
  void aReconGetsNoExpWhileNoNameHasResolved() throws Exception {
    FrontEnd frontEnd =
        fleet.start(fleet.frontEndBuilder().instances("orders.test:1").resolver(new FakeDns()));

    Wire client = fleet.own(Wire.to(frontEnd.port())).send(Wire.recon(1));

    client.expect(new Message.ClearErr(Reason.UNREACHABLE)).expectEnd();
  }

  private int countingInstance(CompletableFuture<Response> answer) {
    return fleet
        .start(
            fleet
                .instanceBuilder("counting")
                .handleAsync(
                    "count",
                    request -> {
                      runs.incrementAndGet();
                      return answer.copy();
                    }))
        .port();
  }
}
