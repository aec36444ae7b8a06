package io.graphene.benchmarks.udp;

import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** A relay on loopback, for one client, that drops a share of the datagrams in each direction. */
final class LossyPath implements AutoCloseable {
  private final EventLoopGroup group = Transport.newGroup("lossy-path", 1, true);
  private final Random random = new Random(2);
  private final double loss;
  private final InetSocketAddress server;
  private final UdpSocket socket;
  private final CompletableFuture<UdpSocket.Sender> sender = new CompletableFuture<>();
  private InetSocketAddress client;

  LossyPath(InetSocketAddress server, double loss) {
    this.loss = loss;
    this.server = server;
    this.client = server;
    this.socket = UdpSocket.bind(group.next(), new Address(EchoServer.HOST, 0), new Passage());
    sender.complete(socket.sender());
  }

  InetSocketAddress address() {
    return (InetSocketAddress) socket.channel().localAddress();
  }

  @Override
  public void close() {
    Transport.shutDown(group);
  }

  private final class Passage implements UdpSocket.Receiver {
    @Override
    public void receive(Slice datagram, InetSocketAddress from) {
      boolean back = from.equals(server);
      client = back ? client : from;
      if (random.nextDouble() >= loss) {
        sender.join().send(datagram, back ? client : server);
      }
    }

    @Override
    public void caughtUp() {
      sender.join().flush();
    }
  }
}
