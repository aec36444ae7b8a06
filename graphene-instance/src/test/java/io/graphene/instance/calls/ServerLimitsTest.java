package io.graphene.instance.calls;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.graphene.EventListener;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What happens past the bounds that only a real server has. */
class ServerLimitsTest {
  @AutoClose private final Pair pair = new Pair();

  @Test
  void aSettingOutOfRangeIsRefusedWithItsRange() {
    GrapheneServer.Builder server = pair.server();
    List<ThrowingCallable> mistakes =
        List.of(
            () -> server.maxBodyBytes((1 << 30) + 1),
            () -> pair.client(1).maxBodyBytes(-1),
            () -> server.maxSessions(0),
            () -> server.maxBufferedBytes(0),
            () -> server.ioThreads(1025),
            () -> server.sessionLifetime(Duration.ofSeconds(4)),
            () -> server.sessionLifetime(Duration.ofMinutes(61)));

    for (ThrowingCallable mistake : mistakes) {
      assertThatIllegalArgumentException()
          .isThrownBy(mistake)
          .withMessageContaining("must be from");
    }
  }

  @Test
  void aThousandBlockingStreamsRunAndTheNextIsRefused() {
    GrapheneClient client =
        pair.connect(pair.server().handleStream("hold", stream -> stream.input().read()));

    Stream.generate(() -> client.openStreamAsync(Request.of("hold", "")))
        .limit(1000)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(reasonOf(() -> client.openStream("hold"))).isEqualTo(Reason.OVERLOADED);
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "elsewhere a full backlog may refuse")
  void aClientAndATunnelGiveUpOnAPortThatNeverAccepts() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket full = new ServerSocket(0, 1, loopback);
        Socket first = new Socket(loopback, full.getLocalPort());
        Socket second = new Socket(loopback, full.getLocalPort())) {
      CompletableFuture<Reason> attempt = new CompletableFuture<>();
      EventListener events =
          new EventListener() {
            @Override
            public void connectionEnded(Reason reason) {
              attempt.complete(reason);
            }
          };
      TunnelTarget target = TunnelTarget.of("127.0.0.1:" + first.getPort());
      GrapheneClient direct = pair.build(pair.client(second.getPort()).eventListener(events));

      var _ = direct.sendAsync(Request.of("echo", ""));
      // It starts once its first attempt to reach the target has ended.
      GrapheneServer server = pair.start(pair.server().tunnel(target));

      assertThat(server.isReady()).isFalse();
      assertThat(attempt.join()).isEqualTo(Reason.UNREACHABLE);
    }
  }

  @Test
  void atATunnelTheQuietestSenderGivesWay() throws IOException {
    AtomicInteger heard = new AtomicInteger();
    CompletableFuture<Void> firstEnded = new CompletableFuture<>();
    GrapheneClient client =
        pair.connect(
            pair.server()
                .handleDatagrams(
                    Tunnel.DATAGRAM_METHOD,
                    (flow, datagram) -> {
                      if (heard.incrementAndGet() == 1) {
                        var _ =
                            flow.ended().whenComplete((done, failure) -> firstEnded.complete(null));
                      }
                    }));
    List<DatagramSocket> senders = new ArrayList<>();
    try (Tunnel tunnel = Tunnel.builder(client).datagrams().listen("127.0.0.1:0").start()) {
      while (senders.size() < 1025) {
        DatagramSocket sender = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        senders.add(sender);
        sender.send(new DatagramPacket(new byte[1], 1, tunnel.address()));
        if (senders.size() % 64 == 1) {
          await()
              .atMost(Duration.ofSeconds(30))
              .pollInterval(Duration.ofMillis(2))
              .until(() -> heard.get() == senders.size());
        }
      }

      await().until(firstEnded::isDone);
      assertThat(tunnel.connections()).isEqualTo(1024);
    } finally {
      senders.forEach(DatagramSocket::close);
    }
  }
}
