package io.graphene.internal.netty;

import io.graphene.internal.datagram.Endpoint;
import io.graphene.internal.datagram.Port;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;

/** An event loop and a socket as a {@link Port}. */
abstract class UdpPort extends LoopDriver implements Port {
  final Alarm alarm = new Alarm(loop(), () -> endpoint().wake());

  UdpPort(EventLoop loop) {
    super(loop);
  }

  abstract Endpoint<?> endpoint();

  @Override
  public final String describe(InetSocketAddress address) {
    return Address.of(address).toString();
  }

  @Override
  public final void wakeAt(long time) {
    alarm.setBy(time);
  }
}
