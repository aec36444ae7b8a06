package io.graphene.internal.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A socket for each of the machine's addresses, beside one that listens on them all. A reply from
 * that one would take its source from the routing table, and clients and firewalls drop a reply
 * that is not from the address dialled. Netty cannot set a datagram's source, and only a bound
 * socket can. It belongs to the listener's event loop.
 */
final class UdpAliases {
  /** The most addresses. Any others are answered from the listener itself. */
  private static final int LIMIT = 256;

  private final Channel listener;
  private final int port;
  private final ChannelHandler reads;
  private final Map<InetAddress, Channel> byAddress = new HashMap<>();

  /** A peer's address, which remembers the socket that must answer it. */
  static final class Caller extends InetSocketAddress {
    private static final long serialVersionUID = 1;

    private final transient Channel socket;

    private Caller(InetSocketAddress peer, Channel socket) {
      super(peer.getAddress(), peer.getPort());
      this.socket = socket;
    }

    Channel socket() {
      return socket;
    }
  }

  /** Starts with these addresses. Epoll also reports any other IPv4 address that is called. */
  UdpAliases(Channel listener, ChannelHandler reads, List<InetAddress> known) {
    this.listener = listener;
    this.port = ((InetSocketAddress) listener.localAddress()).getPort();
    this.reads = reads;
    // Other transports ignore the option.
    listener.config().setOption(EpollChannelOption.IP_RECVORIGDSTADDR, true);
    known.forEach(this::socketAt);
    listener
        .closeFuture()
        .addListener(closed -> {
          for (Channel alias : byAddress.values()) {
            var _ = alias.close();
          }
        });
  }

  /** Returns the addresses of the machine's interfaces, less those that only one link can reach. */
  static List<InetAddress> machineAddresses() {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .filter(address -> !address.isLinkLocalAddress())
          .toList();
    } catch (SocketException none) {
      return List.of();
    }
  }

  /** Returns the address at which to answer a peer that called a local one. */
  InetSocketAddress caller(InetSocketAddress peer, InetSocketAddress called) {
    return new Caller(peer, socketAt(called.getAddress()));
  }

  private Channel socketAt(InetAddress address) {
    if (address.isAnyLocalAddress() || byAddress.size() >= LIMIT) {
      return byAddress.getOrDefault(address, listener);
    }
    return byAddress.computeIfAbsent(address, this::open);
  }

  /** On the loop, registering and binding are done by the time that they return. */
  private Channel open(InetAddress address) {
    ChannelFuture registered = Transport.datagrams(listener.eventLoop()).handler(reads).register();
    if (!registered.isSuccess()) {
      return listener;
    }
    Channel alias = registered.channel();
    // Only for this moment, since the option lets any other process take the port's datagrams.
    sharePort(alias, true);
    boolean bound = alias.bind(new InetSocketAddress(address, port)).isSuccess();
    sharePort(alias, false);
    if (bound) {
      return alias;
    }
    var _ = alias.close();
    return listener;
  }

  private void sharePort(Channel alias, boolean shared) {
    listener.config().setOption(ChannelOption.SO_REUSEADDR, shared);
    alias.config().setOption(ChannelOption.SO_REUSEADDR, shared);
  }
}
