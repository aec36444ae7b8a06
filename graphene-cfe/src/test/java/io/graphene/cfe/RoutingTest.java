package io.graphene.cfe;

import static io.graphene.ConnectionPolicy.KEEP_OPEN;
import static io.graphene.ConnectionPolicy.NEW_SESSION;
import static io.graphene.ConnectionPolicy.RECONNECT;
import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Fleet.who;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.cfe.FrontEnd.State;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import io.graphene.testing.PlainServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real clients and instances, with front ends between them. */
class RoutingTest {
  @AutoClose private final Fleet fleet = new Fleet();
  private final int a = fleet.instance("a").port();
  private final int b = fleet.instance("b").port();
  private final int c = fleet.instance("c").port();

  @Test
  void newSessionsGoRoundRobin() {
    FrontEnd frontEnd = fleet.frontEnd(a, b, c);
    GrapheneClient client = fleet.client(NEW_SESSION, frontEnd.port());

    List<String> served =
        IntStream.range(0, 6).mapToObj(i -> whoThenIdle(client, frontEnd)).toList();

    assertThat(served).containsExactly("a", "b", "c", "a", "b", "c");
    assertThat(frontEnd.counts().newSessions()).isEqualTo(6);
  }

  @Test
  void aReconnectionReturnsToItsOwnInstance() {
    FrontEnd frontEnd = fleet.frontEnd(a, b, c);

    for (String label : List.of("a", "b", "c")) {
      GrapheneClient client = fleet.client(RECONNECT, frontEnd.port());
      for (int i = 0; i < 4; i++) {
        assertThat(whoThenIdle(client, frontEnd)).isEqualTo(label);
      }
    }

    assertThat(frontEnd.counts().newSessions()).isEqualTo(3);
    assertThat(frontEnd.counts().reconnections()).isEqualTo(9);
  }

  @ParameterizedTest
  @EnumSource
  void bodiesOfEverySizePassThrough(ConnectionPolicy policy) {
    GrapheneClient client = fleet.client(policy, fleet.frontEnd(a).port());

    for (int size : new int[] {0, 100, 65_536, 3_000_000}) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      assertThat(Arrays.equals(client.send(Request.of("echo", body)).body(), body)).isTrue();
    }
  }

  @Test
  void aSessionOutlivesItsFrontEndAndAnyOrderOfInstances() {
    FrontEnd first = fleet.frontEnd(a, b, c);
    Fleet.Events events = new Fleet.Events();
    GrapheneClient client = fleet.client(RECONNECT, events, first.port());
    assertThat(whoThenIdle(client, first)).isEqualTo("a");

    first.close();
    FrontEnd second =
        fleet.start(fleet.frontEndBuilder(c, b, a).listen(Fleet.address(first.port())));

    assertThat(who(client)).isEqualTo("a");
    assertThat(second.counts().reconnections()).isEqualTo(1);
    assertThat(events.handshakes).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"KEEP_OPEN", "RECONNECT"})
  void aClientWithTwoFrontEndsTakesItsSessionToTheOther(ConnectionPolicy policy) {
    FrontEnd first = fleet.frontEnd(a, b, c);
    FrontEnd second = fleet.frontEnd(c, b, a);
    Fleet.Events events = new Fleet.Events();
    GrapheneClient client = fleet.client(policy, events, first.port(), second.port());
    assertThat(who(client)).isEqualTo("a");

    // With a day of grace, this returns only because an idle client leaves when it is asked.
    first.shutdown(Duration.ofDays(1));

    assertThat(who(client)).isEqualTo("a");
    assertThat(second.counts().reconnections()).isEqualTo(1);
    assertThat(events.handshakes).hasValue(1);
  }

  @Test
  void aClientPassesOverAFrontEndThatHasNoInstance() {
    GrapheneServer unready = fleet.instance("unready");
    unready.readyWhen(() -> false);
    FrontEnd useless = fleet.start(fleet.frontEndBuilder(unready.port()));

    GrapheneClient client = fleet.client(RECONNECT, useless.port(), fleet.frontEnd(b).port());

    assertThat(who(client)).isEqualTo("b");
    assertThat(useless.counts().refused()).isEqualTo(1);
  }

  @Test
  void anInstanceThatIsNotReadyLeavesTheRotationAndKeepsItsSessions() {
    GrapheneServer moody = fleet.instance("moody");
    FrontEnd frontEnd = fleet.frontEnd(moody.port(), a);
    GrapheneClient loyal = fleet.client(RECONNECT, frontEnd.port());
    GrapheneClient fresh = fleet.client(NEW_SESSION, frontEnd.port());
    assertThat(whoThenIdle(loyal, frontEnd)).isEqualTo("moody");

    moody.readyWhen(() -> false);
    Fleet.awaitState(frontEnd, moody.port(), State.NOT_READY);

    assertThat(List.of(whoThenIdle(fresh, frontEnd), whoThenIdle(fresh, frontEnd)))
        .containsOnly("a");
    assertThat(whoThenIdle(loyal, frontEnd)).isEqualTo("moody");

    moody.readyWhen(() -> true);
    Fleet.awaitState(frontEnd, moody.port(), State.READY);

    assertThat(List.of(whoThenIdle(fresh, frontEnd), whoThenIdle(fresh, frontEnd)))
        .contains("moody");
  }

  @Test
  void anInstanceWhoseTargetIsDownLeavesTheRotationUntilItIsBack() throws Exception {
    PlainServer target = fleet.own(new PlainServer(PlainServer.ECHO));
    int tunnel =
        fleet
            .start(fleet.instanceBuilder("tunnel").tunnel(TunnelTarget.of(target.address())))
            .port();
    FrontEnd frontEnd = fleet.frontEnd(tunnel, a);
    GrapheneClient unlucky = fleet.client(KEEP_OPEN, frontEnd.port());
    assertThat(who(unlucky)).isEqualTo("tunnel");
    // The instance looked at its target when it started. No probe since has reached that far.
    soon().until(() -> target.connections() == 1);

    target.close();
    assertThat(reasonOf(() -> unlucky.openStream(Tunnel.METHOD))).isEqualTo(Reason.UNREACHABLE);
    Fleet.awaitState(frontEnd, tunnel, State.NOT_READY);

    assertThat(who(unlucky)).isEqualTo("a");
    assertThat(who(fleet.client(KEEP_OPEN, frontEnd.port()))).isEqualTo("a");
    fleet.own(new PlainServer(target.port(), PlainServer.ECHO));
    Fleet.awaitState(frontEnd, tunnel, State.READY);
  }

  @Test
  void aStreamGoesOnThroughADrainingFrontEnd() throws Exception {
    PlainServer target = fleet.own(new PlainServer(PlainServer.ECHO));
    int tunnel =
        fleet
            .start(fleet.instanceBuilder("tunnel").tunnel(TunnelTarget.of(target.address())))
            .port();
    FrontEnd first = fleet.frontEnd(tunnel);
    GrapheneClient client = fleet.client(KEEP_OPEN, first.port(), fleet.frontEnd(b).port());
    GrapheneStream stream = fleet.own(client.openStream(Tunnel.METHOD));

    CompletableFuture<Void> stopped = Fleet.inBackground(() -> first.shutdown(Duration.ofDays(1)));
    soon().until(() -> who(client).equals("b"));
    stream.output().write(new byte[] {1, 2, 3});
    stream.shutdownOutput();

    assertThat(stream.input().readAllBytes()).containsExactly(1, 2, 3);
    stream.close();
    stopped.get();
  }

  @Test
  void aDrainWaitsForASlowCallWhileNewCallsGoToTheOtherFrontEnd() throws Exception {
    CompletableFuture<Void> begun = new CompletableFuture<>();
    CompletableFuture<Response> answer = new CompletableFuture<>();
    int slow =
        fleet
            .start(
                fleet
                    .instanceBuilder("slow")
                    .handleAsync(
                        "wait",
                        request -> {
                          begun.complete(null);
                          return answer;
                        }))
            .port();
    FrontEnd first = fleet.frontEnd(slow);
    GrapheneClient client = fleet.client(KEEP_OPEN, first.port(), fleet.frontEnd(b).port());
    CompletableFuture<Response> call = client.sendAsync(Request.of("wait", ""));
    begun.get();

    CompletableFuture<Void> stopped = Fleet.inBackground(() -> first.shutdown(Duration.ofDays(1)));
    soon().until(() -> who(client).equals("b"));
    assertThat(stopped).isNotDone();
    answer.complete(Response.of("done"));

    assertThat(call.get().body()).asString().isEqualTo("done");
    stopped.get();
  }

  private static String whoThenIdle(GrapheneClient client, FrontEnd frontEnd) {
    String label = who(client);
    soon().until(() -> frontEnd.counts().open() == 0);
    return label;
  }
}
