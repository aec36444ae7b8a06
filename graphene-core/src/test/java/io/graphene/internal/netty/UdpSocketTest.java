package io.graphene.internal.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoopGroup;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A socket on every address. Linux gives loopback all of 127.0.0.0/8. */
@EnabledOnOs(OS.LINUX)
class UdpSocketTest {
  private final EventLoopGroup group = Transport.newGroup("udp-test", 1, true);
  private final CompletableFuture<UdpSocket.Sender> replies = new CompletableFuture<>();
  private final UdpSocket echo =
      UdpSocket.bind(
          group.next(),
          new Address("0.0.0.0", 0),
          this::answer,
          () -> List.of(ip("127.0.0.2"), ip("127.0.0.3")));
  private final int port = ((InetSocketAddress) echo.channel().localAddress()).getPort();

  UdpSocketTest() {
    replies.complete(echo.sender());
  }

  @AfterEach
  void stop() {
    Transport.shutDown(group);
  }

  @Test
  void eachOfTheMachinesAddressesAnswersFromItself() throws IOException {
    for (String called : List.of("127.0.0.2", "127.0.0.3", "127.0.0.2", "127.0.0.1")) {
      assertThat(answerer(called)).isEqualTo(ip(called));
    }
  }

  @Test
  void withEpollSoDoesAnAddressThatNoInterfaceLists() throws IOException {
    assumeTrue(Transport.name().equals("epoll"));

    assertThat(List.of(answerer("127.0.0.9"), answerer("127.0.0.9"))).containsOnly(ip("127.0.0.9"));
  }

  @Test
  void addressesPastTheLimitAreAnsweredFromTheListener() throws IOException {
    assumeTrue(Transport.name().equals("epoll"));
    int fromItself = 0;
    for (int i = 0; i < 300; i++) {
      String called = "127.1." + i / 100 + "." + (1 + i % 100);
      fromItself += answerer(called).equals(ip(called)) ? 1 : 0;
    }

    // The socket began with two.
    assertThat(fromItself).isEqualTo(256 - 2);
  }

  @Test
  void noOtherSocketCanShareThePortUntilItIsClosed() throws IOException {
    for (String address : List.of("127.0.0.2", "127.0.0.4")) {
      assertThatThrownBy(() -> share(address)).isInstanceOf(BindException.class);
    }

    echo.close();

    await().ignoreException(BindException.class).untilAsserted(() -> share("127.0.0.2"));
  }

  private void answer(Slice datagram, InetSocketAddress from) {
    replies.join().sendNow(datagram, from);
  }

  private InetAddress answerer(String called) throws IOException {
    try (DatagramSocket client = new DatagramSocket(0, ip("127.0.0.1"))) {
      DatagramPacket packet = new DatagramPacket("hi".getBytes(UTF_8), 2, ip(called), port);
      client.setSoTimeout(30_000);
      client.send(packet);
      client.receive(packet);
      return packet.getAddress();
    }
  }

  private void share(String address) throws IOException {
    try (DatagramSocket other = new DatagramSocket(null)) {
      other.setReuseAddress(true);
      other.bind(new InetSocketAddress(ip(address), port));
    }
  }

  private static InetAddress ip(String text) {
    return NetUtil.createInetAddressFromIpAddressString(text);
  }
}
