package io.graphene.cli.service;

import static io.graphene.testing.Failing.failureOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Running;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.internal.netty.Address;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What happens past the bounds of the command line and its status pages. */
class CommandLimitsTest {
  @TempDir private Path folder;

  @Test
  void benchRefusesMoreCallsInFlightThanItsLimit() {
    var bench = new PinnedMembers(folder).client("bench", "127.0.0.1:1", "--in-flight", 10_001);

    assertThat(bench.run().failure(2)).contains("from 1 to 10000");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no ulimit")
  void anInstanceKeepsUdpFlowsWithinItsLimitOnOpenFiles() throws IOException {
    PinnedMembers members = new PinnedMembers(folder);
    Request flow = Request.of(Tunnel.DATAGRAM_METHOD, "");
    try (DatagramSocket target = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        Running instance =
            members
                .instance("--udp-target", "127.0.0.1:" + target.getLocalPort())
                .childWithFewFiles()
                .start();
        GrapheneClient client = members.clientBuilder(instance.address()).build()) {
      GrapheneException refusal =
          failureOf(() ->
              IntStream.range(0, 512 / 4).forEach(i -> client.openDatagrams(flow, any -> {})));

      assertThat(refusal.reason()).isEqualTo(Reason.OVERLOADED);
      assertThat(refusal).hasMessageContaining("UDP flows are at their limit");
    }
  }

  // In a process of its own, since the JDK reads these bounds once for each JVM.
  @Test
  void theStatusPagesRefuseASurplusConnection() throws IOException {
    List<Socket> idle = new ArrayList<>();
    try (Running instance =
        new PinnedMembers(folder).instance("--echo", "--status", "127.0.0.1:0").child().start()) {
      Address pages = Address.parse(instance.statusAddress());
      while (idle.size() < 64) {
        idle.add(connect(pages));
      }

      ByteArrayOutputStream answer = new ByteArrayOutputStream();
      try (Socket surplus = connect(pages)) {
        // Within the limit, this request would be answered.
        surplus.getOutputStream().write("GET /healthz HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
        var _ = catchIOException(() -> surplus.getInputStream().transferTo(answer));
      }
      assertThat(answer.size()).isZero();
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }

  private static Socket connect(Address address) throws IOException {
    Socket socket = new Socket(address.host(), address.port());
    socket.setSoTimeout(30_000);
    return socket;
  }
}
