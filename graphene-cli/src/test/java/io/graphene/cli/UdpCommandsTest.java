package io.graphene.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Running;
import io.graphene.testing.LossyRelay;
import io.graphene.testing.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UdpCommandsTest {
  @TempDir Path folder;

  @Test
  void callPingAndBenchReachAnInstanceThroughAFrontEndOverUdp() {
    PinnedMembers members = new PinnedMembers(folder);
    try (Running instance = members.instance("--echo", "--udp").start();
        Running cfe =
            Cli.graphene(
                    "cfe", "--listen", "127.0.0.1:0", "--udp", "--instance", instance.address())
                .start();
        LossyRelay udpOnly = new LossyRelay(cfe.port(), 0)) {
      String address = "127.0.0.1:" + udpOnly.port();

      assertThat(members.client("call", address, "--udp").input("hello").run().ok().out())
          .isEqualTo("hello");
      assertThat(members.client("ping", address, "--udp").run().ok().out()).contains("reconnect");
      var bench =
          members
              .client("bench", address, "--udp", "--connection", "reconnect", "--size", 100)
              .with("--warmup", "100ms", "--duration", "200ms", "--json")
              .run()
              .ok()
              .json();
      assertThat(bench.get("calls").asLong()).isPositive();
      assertThat(bench.get("errors").asLong()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void digReachesDnsmasqThroughATunnel(boolean overUdp) throws Exception {
    Path dig = Tools.find("dig");
    Path dnsmasq = Tools.find("dnsmasq", List.of(Path.of("/usr/sbin")));
    int port = portForDns();
    // The long answer is larger than one of Graphene's datagrams.
    String text = String.join(",", Collections.nCopies(3, "t".repeat(250)));
    Process dns =
        new ProcessBuilder(
                dnsmasq.toString(),
                "--no-daemon",
                "--conf-file=/dev/null",
                "--no-resolv",
                "--no-hosts",
                "--bind-interfaces",
                "--listen-address=127.0.0.1",
                "--port=" + port,
                "--edns-packet-max=4096",
                "--host-record=orders.test,192.0.2.7",
                "--txt-record=long.test,1" + text,
                "--txt-record=long.test,2" + text)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("dnsmasq.log").toFile())
            .start();
    PinnedMembers members = new PinnedMembers(folder);
    Object[] flags = overUdp ? new Object[] {"--datagrams", "--udp"} : new Object[] {"--datagrams"};
    try (Running instance = members.instance("--udp", "--udp-target", "127.0.0.1:" + port).start();
        Running tunnel =
            members
                .client("tunnel", instance.address(), "--listen", "127.0.0.1:0")
                .with(flags)
                .start()) {
      await().atMost(30, SECONDS).until(() -> ask(dig, port, "orders.test", "A").code() == 0);

      assertThat(ask(dig, tunnel.port(), "orders.test", "A").ok()).contains("192.0.2.7");
      assertThat(ask(dig, tunnel.port(), "long.test", "TXT").ok()).hasSizeGreaterThan(1500);
    } finally {
      dns.destroy();
    }
  }

  /** It listens on TCP too. Below the ports that the system hands out, no other test takes it. */
  private static int portForDns() {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    IOException last = null;
    for (int port = 25_353; port < 25_453; port++) {
      try (DatagramSocket udp = new DatagramSocket(port, loopback);
          ServerSocket tcp = new ServerSocket(udp.getLocalPort(), 1, loopback)) {
        return tcp.getLocalPort();
      } catch (IOException taken) {
        last = taken;
      }
    }
    throw new UncheckedIOException(last);
  }

  private static Tools.Outcome ask(Path dig, int port, String name, String type) throws Exception {
    return Tools.run(
        dig, "@127.0.0.1", "-p", port, "+short", "+notcp", "+ignore", "+bufsize=4096", name, type);
  }
}
