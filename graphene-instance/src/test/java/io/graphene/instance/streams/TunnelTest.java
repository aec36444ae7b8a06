package io.graphene.instance.streams;

import static io.graphene.testing.Failing.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.instance.TunnelTarget;
import io.graphene.testing.Background;
import io.graphene.testing.KnownBytes;
import io.graphene.testing.PlainServer;
import io.graphene.testing.Relay;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TunnelTest extends Rig {
  private final BlockingQueue<Socket> accepted = new LinkedBlockingQueue<>();
  private PlainServer target;
  private Tunnel tunnel;

  @Test
  void bytesComeBackInOrderAndNothingIsLeftOpen() throws Exception {
    startTunnel(forwardTo(PlainServer.ECHO));

    for (int size : new int[] {0, 1, 65_537, 5_000_000}) {
      try (Socket socket = connect()) {
        var writer = Background.run(() -> writeAndEnd(socket, size));
        assertThat(KnownBytes.check(socket.getInputStream())).isEqualTo(size);
        writer.get();
      }
    }
    await().until(() -> tunnel.connections() == 0 && bufferedAtServer() == 0);
  }

  @Test
  void aServerThatSpeaksFirstGreetsASilentClient() throws Exception {
    startTunnel(forwardTo(socket -> socket.getOutputStream().write("220 ready".getBytes(UTF_8))));

    assertThat(connect().getInputStream()).hasContent("220 ready");
  }

  // One wait serves both: it outlasts every linger, and the ten seconds between keep-alives.
  @Test
  void anIdleTunnelKeepsItsFlowAliveAndASlowReplyArrivesWholeAfterAHalfClose() throws Exception {
    forwardToTest();
    Relay relay = relay();
    startTunnel(through(relay));
    Socket near = connect();
    writeAndEnd(near, 10);
    Socket far = accepted.take();
    assertThat(KnownBytes.check(far.getInputStream())).isEqualTo(10);

    Thread.sleep(5500);
    long before = relay.bytes();
    // A relay that forgets flows after 20 idle seconds would have kept this one.
    await().atMost(Duration.ofSeconds(15)).until(() -> relay.bytes() > before);
    AtomicLong written = new AtomicLong();
    var writer =
        Background.run(() -> {
          KnownBytes.write(far.getOutputStream(), 16_000_000, written::addAndGet);
          far.close();
        });

    // It is more than the sockets hold, so writes to the half-closed one have to wait.
    Background.stalled(written);
    assertThat(KnownBytes.check(near.getInputStream())).isEqualTo(16_000_000);
    writer.get();
  }

  @Test
  void aResetAtEitherEndIsAResetAtTheOther() throws Exception {
    startTunnel(forwardToTest());

    Socket near = connect();
    reset(accepted.take());
    assertReset(near);

    near = connect();
    Socket far = accepted.take();
    reset(near);
    assertReset(far);
    await().until(() -> tunnel.connections() == 0 && bufferedAtServer() == 0);
  }

  @Test
  void lastWordsBeforeAResetAreHeard() throws Exception {
    startTunnel(forwardToTest());
    Socket near = connect();
    Socket far = accepted.take();
    // A reset that comes before the instance has seen its connection succeed is a failed connect.
    near.getOutputStream().write(1);
    assertThat(far.getInputStream().read()).isEqualTo(1);

    far.getOutputStream().write("FATAL".getBytes(UTF_8));
    reset(far);

    assertThat(near.getInputStream().readNBytes(5)).asString(UTF_8).isEqualTo("FATAL");
    assertReset(near);
  }

  @Test
  void aResetReachesAnEndThatIsBlockedInAWrite() throws Exception {
    startTunnel(forwardToTest());
    Socket near = connect();
    Socket far = accepted.take();
    AtomicLong written = new AtomicLong();
    var writer =
        Background.run(
            () -> KnownBytes.write(near.getOutputStream(), Long.MAX_VALUE, written::addAndGet));
    Background.stalled(written);

    reset(far);

    assertThatThrownBy(writer::get).hasCauseInstanceOf(SocketException.class);
    await().until(() -> tunnel.connections() == 0 && bufferedAtServer() == 0);
  }

  @Test
  void aCutBetweenTheEndsResetsBoth() throws Exception {
    forwardToTest();
    Relay relay = relay();
    startTunnel(through(relay));
    Socket near = connect();
    Socket far = accepted.take();

    relay.cut();

    assertReset(near);
    assertReset(far);
  }

  @Test
  void aJavaClientsLastBytesReachATargetThatIsStillTalking() throws Exception {
    GrapheneClient client = forwardToTest();
    GrapheneStream stream = client.openStream(Tunnel.METHOD);
    Socket far = accepted.take();
    KnownBytes.write(stream.output(), 100_000);

    stream.close();
    client.close();
    far.getOutputStream().write("thanks".getBytes(UTF_8));

    assertThat(KnownBytes.check(far.getInputStream())).isEqualTo(100_000);
  }

  @Test
  void aTargetThatIsDownFailsClearlyAndIsNotReadyUntilItIsBack() throws Exception {
    GrapheneClient client = forwardTo(PlainServer.ECHO);
    startTunnel(client);
    fixture.server().readyWhen(() -> true);
    target.close();

    GrapheneException why = failureOf(() -> client.openStream(Tunnel.METHOD));
    assertThat(why.reason()).isEqualTo(Reason.UNREACHABLE);
    assertThat(why).hasMessageContaining("cannot reach its target: connection refused");
    assertThat(fixture.server().isReady()).isFalse();
    assertThatThrownBy(() -> connect().getInputStream().read()).isInstanceOf(SocketException.class);

    PlainServer back = keep(new PlainServer(target.port(), PlainServer.ECHO));
    await().until(fixture.server()::isReady);
    await().until(() -> back.connections() == 1);
    await().during(Duration.ofMillis(1200)).until(() -> back.connections() == 1);
    assertEchoes(connect());
  }

  @Test
  void anInstanceThatStartsBeforeItsTargetIsNotReady() throws Exception {
    target = new PlainServer(PlainServer.ECHO);
    target.close();

    serve(server -> server.tunnel(TunnelTarget.of(target.address())));

    assertThat(fixture.server().isReady()).isFalse();
    keep(new PlainServer(target.port(), PlainServer.ECHO));
    await().until(fixture.server()::isReady);
  }

  @Test
  void theProxyHeaderNamesTheCallerAndMarksHealthChecks() throws Exception {
    target = keep(new PlainServer(this::handToTest));
    serve(server -> server.tunnel(TunnelTarget.of(target.address()).proxyProtocol()));
    startTunnel(fixture.client());
    String signature = "0d0a0d0a000d0a515549540a";
    assertThat(HexFormat.of().formatHex(accepted.take().getInputStream().readAllBytes()))
        .isEqualTo(signature + "20000000");

    connect().getOutputStream().write('x');

    DataInputStream in = new DataInputStream(accepted.take().getInputStream());
    assertThat(HexFormat.of().formatHex(in.readNBytes(14))).isEqualTo(signature + "2111");
    int left = in.readUnsignedShort() - 12;
    assertThat(HexFormat.of().formatHex(in.readNBytes(12))).startsWith("7f0000017f000001");
    Map<Integer, String> fields = new HashMap<>();
    while (left > 0) {
      int type = in.readUnsignedByte();
      fields.put(type, in.readUTF());
      left -= 3 + fields.get(type).length();
    }
    assertThat(fields).containsOnlyKeys(0xE0, 0xE1).containsEntry(0xE0, "test/client");
    assertThat(fields.get(0xE1)).matches("[0-9a-f]{32,}");
    assertThat(in.read()).isEqualTo('x');
  }

  @Test
  void plaintextStaysOnLoopbackAndAPortInUseIsNamed() throws Exception {
    GrapheneClient client = forwardTo(PlainServer.ECHO);

    assertThat(failureOf(Tunnel.builder(client).listen("0.0.0.0:0")::start))
        .hasMessageContaining("listen on 127.0.0.1");
    assertThat(failureOf(Tunnel.builder(client).listen(target.address())::start))
        .hasMessageContaining("cannot listen on " + target.address());
    // Were the guard to fail, the wildcard address would lead only to this test's own target.
    TunnelTarget wildcard = TunnelTarget.of("0.0.0.0:" + target.port());
    assertThat(failureOf(() -> serve(server -> server.tunnel(wildcard))))
        .hasMessageContaining("unencrypted");
  }

  @Test
  void bothEndsDrainOpenConnections() throws Exception {
    startTunnel(forwardTo(PlainServer.ECHO));
    Socket socket = connect();
    assertEchoes(socket);

    var near = Background.run(() -> tunnel.shutdown(Duration.ofMinutes(1)));
    var far = Background.run(() -> fixture.server().shutdown(Duration.ofMinutes(1)));
    await().until(() -> !fixture.server().isReady());
    await()
        .untilAsserted(
            () -> assertThatThrownBy(() -> connect().close()).isInstanceOf(ConnectException.class));

    assertEchoes(socket);
    assertThat(CompletableFuture.anyOf(near, far)).isNotDone();
    socket.close();
    CompletableFuture.allOf(near, far).get();
  }

  @Test
  void connectionsThatOutlastTheGraceAreReset() throws Exception {
    startTunnel(forwardToTest());
    Socket near = connect();
    Socket far = accepted.take();
    tunnel.shutdown(Duration.ZERO);
    assertReset(near);
    assertReset(far);

    startTunnel(fixture.client());
    near = connect();
    far = accepted.take();
    fixture.server().shutdown(Duration.ZERO);
    assertReset(near);
    assertReset(far);
  }

  private GrapheneClient forwardTo(PlainServer.Service service) throws IOException {
    target = keep(new PlainServer(service));
    return serve(server -> server.tunnel(TunnelTarget.of(target.address())));
  }

  /** Starts an instance whose target hands its connections to the test. */
  private GrapheneClient forwardToTest() throws Exception {
    GrapheneClient client = forwardTo(this::handToTest);
    // The first is the instance's check at its start.
    accepted.take().close();
    return client;
  }

  private void handToTest(Socket socket) {
    accepted.add(socket);
    Rig.await().until(socket::isClosed);
  }

  private void startTunnel(GrapheneClient client) {
    Tunnel started = Tunnel.builder(client).start();
    tunnel = started;
    keep(() -> started.shutdown(Duration.ZERO));
  }

  private Socket connect() throws IOException {
    return keep(new Socket(InetAddress.getLoopbackAddress(), tunnel.port()));
  }

  private static void writeAndEnd(Socket socket, long size) throws IOException {
    KnownBytes.write(socket.getOutputStream(), size);
    socket.shutdownOutput();
  }

  private static void reset(Socket socket) throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  private static void assertEchoes(Socket socket) throws IOException {
    socket.getOutputStream().write(7);
    assertThat(socket.getInputStream().read()).isEqualTo(7);
  }

  private static void assertReset(Socket socket) {
    assertThatThrownBy(() -> socket.getInputStream().read())
        .isInstanceOf(SocketException.class)
        .hasMessageContaining("reset");
  }
}
