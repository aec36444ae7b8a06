package io.graphene.instance.internal;

import io.graphene.GrapheneException;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.TcpListener;
import io.graphene.internal.netty.UdpListener;
import io.graphene.internal.netty.UdpSocket;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;

/** An instance's TCP listener and, on the same port and threads, its UDP listener if it has one. */
record Listeners(TcpListener tcp, Optional<UdpListener> udp) {
  static Listeners start(InstanceEngine engine, Address address, int threads, boolean withUdp) {
    Supplier<TcpListener> listen =
        () -> new TcpListener(engine, address, threads, TcpListener.MAX_PENDING);
    if (!withUdp) {
      return new Listeners(listen.get(), Optional.empty());
    }
    return UdpSocket.onBoth(
        address,
        () -> {
          TcpListener tcp = listen.get();
          Address same = new Address(address.host(), tcp.address().getPort());
          try {
            return new Listeners(tcp, Optional.of(new UdpListener(engine, same, tcp.group())));
          } catch (GrapheneException e) {
            tcp.close();
            throw e;
          }
        });
  }

  InetSocketAddress address() {
    return tcp.address();
  }

  int connections() {
    return tcp.openSockets() + udp.map(UdpListener::connections).orElse(0);
  }

  void tickNow() {
    tcp.tickNow();
    udp.ifPresent(UdpListener::tickNow);
  }

  void closeConnections(GrapheneException why) {
    tcp.closeConnections(why);
    udp.ifPresent(listener -> listener.closeConnections(why));
  }

  /** Stops the threads, and with them every socket. */
  void close() {
    tcp.close();
  }
}
