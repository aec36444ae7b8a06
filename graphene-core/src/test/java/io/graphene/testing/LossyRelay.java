package io.graphene.testing;

import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** A UDP relay on loopback for one client. It loses datagrams, and can change its source port. */
public final class LossyRelay implements AutoCloseable {
  public final AtomicInteger largest = new AtomicInteger();
  public final AtomicInteger lost = new AtomicInteger();

  private final EventLoopGroup group = Transport.newGroup("lossy-relay", 1, true);
  private final EventLoop loop = group.next();
  private final Random random = new Random(24);
  private final InetSocketAddress target;
  private final double loss;
  private final UdpSocket front;
  private final UdpSocket.Sender toClient;
  private UdpSocket back;
  private UdpSocket.Sender toTarget;
  private InetSocketAddress client;

  public LossyRelay(int targetPort, double loss) {
    this.target = new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort);
    this.loss = loss;
    changePort();
    this.front =
        UdpSocket.bind(
            loop,
            new Address("127.0.0.1", 0),
            (datagram, from) -> {
              client = from;
              pass(datagram, toTarget, target);
            });
    this.toClient = front.sender();
  }

  public int port() {
    return ((InetSocketAddress) front.channel().localAddress()).getPort();
  }

  /** Goes on from another port, as a NAT does when it has forgotten a flow. */
  public void changePort() {
    loop.submit(
            () -> {
              UdpSocket old = back;
              back =
                  UdpSocket.connect(loop, target, (bytes, from) -> pass(bytes, toClient, client));
              toTarget = back.sender();
              if (old != null) {
                old.close();
              }
            })
        .syncUninterruptibly();
  }

  @Override
  public void close() {
    Transport.shutDown(group);
  }

  private void pass(Slice datagram, UdpSocket.Sender sender, InetSocketAddress to) {
    largest.accumulateAndGet(datagram.length(), Math::max);
    if (random.nextDouble() < loss) {
      lost.incrementAndGet();
    } else {
      sender.sendNow(datagram, to);
    }
  }
}
