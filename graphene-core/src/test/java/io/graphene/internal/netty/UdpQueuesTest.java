package io.graphene.internal.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.internal.datagram.Packet;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.World;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UdpQueuesTest {
  private final EventLoopGroup group = Transport.newGroup("udp-queues", 2, true);
  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final CompletableFuture<Void> release = new CompletableFuture<>();

  @AfterEach
  void stop() {
    release.complete(null);
    Transport.shutDown(group);
  }

  @Test
  void datagramsPastTheQueueOfABusyLoopAreDropped() throws IOException {
    InetSocketAddress address;
    try (DatagramSocket free = new DatagramSocket(0, loopback)) {
      address = (InetSocketAddress) free.getLocalSocketAddress();
    }
    var _ = new UdpListener(new World().instance(), Address.of(address), group);
    List<SingleThreadEventExecutor> loops = new ArrayList<>();
    group.forEach(loop -> loops.add((SingleThreadEventExecutor) loop));
    SingleThreadEventExecutor busy = loops.get(1);
    busy.execute(release::join);
    byte[] forSecondLoop = new byte[Packet.HEADER];
    forSecondLoop[Packet.HEADER - 1] = 1;

    try (DatagramSocket sender = new DatagramSocket(0, loopback)) {
      // In bursts that the kernel's own queue can hold.
      for (int burst = 0; burst < 120; burst++) {
        for (int i = 0; i < 50; i++) {
          sender.send(new DatagramPacket(forSecondLoop, forSecondLoop.length, address));
        }
        int sent = 50 * (burst + 1);
        await()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(1))
            .until(() -> busy.pendingTasks() >= Math.min(sent, 4096));
      }
    }

    assertThat(busy.pendingTasks()).isBetween(4096, 4100);
  }

  @Test
  void datagramsPastTheQueueOfASocketAreDropped() {
    EventLoop loop = group.next();
    UdpSocket socket = UdpSocket.bind(loop, new Address("127.0.0.1", 0), (datagram, from) -> {});
    InetSocketAddress itself = (InetSocketAddress) socket.channel().localAddress();

    long queued =
        CompletableFuture.supplyAsync(
                () -> {
                  UdpSocket.Sender sender = socket.sender();
                  for (int i = 0; i < 10_000; i++) {
                    sender.send(Slice.of(new byte[1000]), itself);
                  }
                  long bytes = socket.channel().unsafe().outboundBuffer().totalPendingWriteBytes();
                  sender.flush();
                  return bytes;
                },
                loop)
            .join();

    assertThat(queued).isBetween(4L << 20, (4L << 20) + 100_000);
  }
}
