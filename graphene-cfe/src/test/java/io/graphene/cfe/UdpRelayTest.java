package io.graphene.cfe;

import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Fleet.who;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneStream;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.wire.Slice;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Execution(ExecutionMode.CONCURRENT)
class UdpRelayTest {
  private final Fleet fleet = new Fleet();
  private final Fleet.Events events = new Fleet.Events();
  private final GrapheneServer a = fleet.start(fleet.instanceBuilder("a").udp());
  private final GrapheneServer b = fleet.start(fleet.instanceBuilder("b").udp());

  @AfterEach
  void stop() {
    fleet.close();
  }

  private FrontEnd.Builder builder() {
    return fleet.frontEndBuilder(a.port(), b.port()).udp();
  }

  private FrontEnd start(FrontEnd.Builder builder) {
    FrontEnd frontEnd = fleet.start(builder);
    Fleet.awaitState(frontEnd, a.port(), FrontEnd.State.READY);
    Fleet.awaitState(frontEnd, b.port(), FrontEnd.State.READY);
    return frontEnd;
  }

  private GrapheneClient client(ConnectionPolicy policy, int port) {
    return fleet.own(
        fleet.clientBuilder(port).udp().connectionPolicy(policy).eventListener(events).build());
  }

  @Test
  void newSessionsGoRoundRobinAndReconnectionsToTheirOwner() {
    FrontEnd frontEnd = start(builder());
    List<String> owners = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      GrapheneClient client = client(ConnectionPolicy.RECONNECT, frontEnd.port());
      String owner = who(client);
      assertThat(List.of(who(client), who(client))).containsOnly(owner);
      assertThat(client.send(Request.of("echo", new byte[300_000])).body().length)
          .isEqualTo(300_000);
      owners.add(owner);
    }

    assertThat(owners).containsExactlyInAnyOrder("a", "a", "b", "b");
    assertThat(events.handshakes).hasValue(4);
    assertThat(events.reconnections).hasValue(12);
  }

  @ParameterizedTest
  @EnumSource(names = {"KEEP_OPEN", "RECONNECT"})
  void aRestartLosesNoSession(ConnectionPolicy policy) {
    FrontEnd first = start(builder());
    GrapheneClient client = client(policy, first.port());
    String owner = who(client);

    first.close();
    fleet.start(builder().listen(Fleet.address(first.port())));

    assertThat(who(client)).isEqualTo(owner);
    assertThat(events.handshakes).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"KEEP_OPEN", "RECONNECT"})
  void aCallAndAStreamGoOnThroughAnotherFrontEnd(ConnectionPolicy policy) throws IOException {
    CompletableFuture<Response> answer = new CompletableFuture<>();
    AtomicInteger runs = new AtomicInteger();
    GrapheneServer slow =
        fleet.start(
            fleet
                .instanceBuilder("slow")
                .udp()
                .handleStream("echo", stream -> stream.input().transferTo(stream.output()))
                .handleAsync(
                    "wait",
                    request -> {
                      runs.incrementAndGet();
                      return answer;
                    }));
    FrontEnd first = fleet.start(fleet.frontEndBuilder(slow.port()).udp());
    FrontEnd second = fleet.start(fleet.frontEndBuilder(slow.port()).udp());
    GrapheneClient client =
        fleet.own(
            fleet
                .clientBuilder(first.port(), second.port())
                .udp()
                .connectionPolicy(policy)
                .build());
    who(client);
    CompletableFuture<Response> call = client.sendAsync(Request.of("wait", ""));
    GrapheneStream stream = client.openStream(Request.of("echo", "before, "));
    soon().until(() -> runs.get() == 1);

    first.close();
    answer.complete(Response.of("done"));

    assertThat(call.join().text()).isEqualTo("done");
    stream.output().write("after".getBytes(UTF_8));
    stream.shutdownOutput();
    assertThat(stream.input()).hasContent("before, after");
    assertThat(runs).hasValue(1);
  }

  @Test
  void aFrontEndThatStopsUnderReconnectingCallsFailsNone() {
    List<FrontEnd> frontEnds = Stream.generate(() -> start(builder())).limit(4).toList();
    int[] ports = frontEnds.stream().mapToInt(FrontEnd::port).toArray();
    GrapheneClient client =
        fleet.own(
            fleet.clientBuilder(ports).udp().connectionPolicy(ConnectionPolicy.RECONNECT).build());
    AtomicInteger answers = new AtomicInteger();
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> calls =
        Fleet.inBackground(() -> {
          while (!stop.get()) {
            who(client);
            answers.incrementAndGet();
          }
        });

    for (FrontEnd frontEnd : frontEnds.subList(0, 3)) {
      int goal = answers.get() + 20;
      soon().until(() -> answers.get() > goal || calls.isDone());
      frontEnd.close();
    }

    stop.set(true);
    calls.join();
  }

  @Test
  void aSessionWhoseInstanceHasGoneIsReplaced() {
    GrapheneClient client = client(ConnectionPolicy.RECONNECT, start(builder()).port());
    String owner = who(client);

    (owner.equals("a") ? a : b).shutdown(Duration.ZERO);

    assertThat(client.send(Request.of("who", "").idempotent()).text()).isNotEqualTo(owner);
  }

  @Test
  void strangersFillABoundedTableAndPushOutNoClient() throws IOException {
    FrontEnd frontEnd = start(builder().maxConnections(8));
    GrapheneClient client = client(ConnectionPolicy.KEEP_OPEN, frontEnd.port());
    String owner = who(client);
    long dealt = frontEnd.counts().newSessions();

    sendStrangers(frontEnd, 40);

    soon().until(() -> frontEnd.counts().newSessions() == dealt + 40);
    assertThat(who(client)).isEqualTo(owner);
    assertThat(frontEnd.counts().open()).isEqualTo(8);
    assertThat(events.reconnections).hasValue(0);
  }

  @Test
  void strangersOverUdpTakeNoPlaceFromTcp() throws IOException {
    FrontEnd frontEnd = start(builder().maxConnections(8));

    sendStrangers(frontEnd, 8);
    soon().until(() -> frontEnd.counts().open() == 8);

    assertThat(who(fleet.client(ConnectionPolicy.KEEP_OPEN, frontEnd.port()))).isIn("a", "b");
    assertThat(frontEnd.counts().refused()).isZero();
  }

  @Test
  void aStrangersSocketClosesLongBeforeAClients() throws IOException {
    FrontEnd frontEnd = start(builder());
    who(client(ConnectionPolicy.RECONNECT, frontEnd.port()));

    sendStrangers(frontEnd, 8);

    soon().until(() -> frontEnd.counts().open() == 9);
    soon().until(() -> frontEnd.counts().open() == 1);
  }

  @Test
  void theOldestPubIsDealtAnewOnceTenThousandHaveFollowedIt() throws IOException {
    FrontEnd frontEnd = start(builder());
    DatagramSocket socket = stranger();
    for (int id = 0; id <= 10_000; id++) {
      send(socket, halfPub(id), frontEnd);
      long dealt = id + 1L;
      if (id % 100 == 0) {
        soon().until(() -> frontEnd.counts().newSessions() == dealt);
      }
    }

    send(socket, halfPub(1), frontEnd);
    long all = 10_002L * halfPub(1).encode().length();
    soon().until(() -> frontEnd.counts().bytesFromClients() == all);
    assertThat(frontEnd.counts().newSessions()).isEqualTo(10_001);

    send(socket, halfPub(0), frontEnd);
    soon().until(() -> frontEnd.counts().newSessions() == 10_002);
  }

  @Test
  void onlySoManyDatagramsWaitForProbes() throws IOException {
    // Until a name's first lookup has ended, any route might be its.
    FakeDns dns = new FakeDns();
    dns.gate = new CompletableFuture<>();
    FrontEnd frontEnd = start(builder().instances("orders.test:1").resolver(dns));
    DatagramSocket socket = stranger();
    for (int batch = 1; batch <= 11; batch++) {
      for (int id = 0; id < 100; id++) {
        send(socket, Packet.of(1, id, Wire.recon(1)), frontEnd);
      }
      long marks = batch;
      send(socket, halfPub(marks), frontEnd);
      soon().until(() -> frontEnd.counts().newSessions() == marks);
    }

    dns.gate.complete(null);

    soon().during(Duration.ofMillis(300)).until(() -> frontEnd.counts().expired() == 1024);
  }

  private void sendStrangers(FrontEnd frontEnd, int count) throws IOException {
    for (int id = 0; id < count; id++) {
      send(stranger(), halfPub(id), frontEnd);
    }
  }

  private DatagramSocket stranger() throws IOException {
    return fleet.own(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
  }

  private static Packet halfPub(long id) {
    return new Packet(0, id, null, new Packet.Fragment(1, 2, Slice.of(new byte[100])), null, null);
  }

  private static void send(DatagramSocket from, Packet packet, FrontEnd to) throws IOException {
    byte[] bytes = packet.encode().copy();
    from.send(new DatagramPacket(bytes, bytes.length, to.address()));
  }
}
