package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.ClientConnection;
import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.mux.Link;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Runs one {@link ClientEngine} on one event loop, over TCP. */
public final class TcpClient extends LoopClient {
  private static final int CONNECT_SECONDS = 3;

  private static final long SPARE_SOCKET_WAIT = MILLISECONDS.toNanos(50);

  private final Bootstrap bootstrap;
  private final Set<Channel> sockets = new HashSet<>();
  private final SpareSockets spares = new SpareSockets(Transport::newSocket);
  private boolean closing;

  /** Creates a client on one of the shared loops. It connects when it has its first call. */
  public TcpClient(
      Party party, ClientSettings settings, List<Address> addresses, Resolver resolver) {
    super(party, settings, addresses, resolver);
    this.bootstrap =
        Transport.client(loop(), spares)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_SECONDS * 1000);
  }

  @Override
  public ClientConnection connect(int address, Function<Link, ClientConnection> factory) {
    HostLookup host = hosts.get(address);
    ChannelLink link = new Dialled(host.address());
    ClientConnection connection = link.drive(factory.apply(link));
    var _ =
        host.next()
            .whenCompleteAsync(
                (socket, failure) -> {
                  if (failure != null) {
                    connection.lost(Reason.UNREACHABLE, Failures.typed(failure).getMessage());
                  } else if (!link.isClosed()) {
                    dial(host, socket, link, connection);
                  }
                },
                this);
    return connection;
  }

  @Override
  List<Channel> windDown() {
    closing = true;
    spares.release();
    return List.copyOf(sockets);
  }

  @Override
  void wake() {
    spares.release();
    super.wake();
  }

  private void dial(
      HostLookup host, InetSocketAddress socket, ChannelLink link, ClientConnection connection) {
    ChannelFuture connecting = bootstrap.handler(link).connect(socket);
    connecting.addListener(connected -> {
      if (connected.isSuccess()) {
        Channel channel = connecting.channel();
        sockets.add(channel);
        channel.closeFuture().addListener(closed -> sockets.remove(channel));
        connection.opened();
      } else {
        host.failed();
        // If no socket could even be made, Netty says so on a thread of its own.
        execute(() -> connection.lost(Reason.UNREACHABLE, whyNot(connected.cause())));
      }
    });
  }

  private static String whyNot(Throwable cause) {
    String why =
        cause instanceof io.netty.channel.ConnectTimeoutException
            ? "no answer within " + CONNECT_SECONDS + " s"
            : Transport.describe(cause);
    return "cannot connect: " + why + "; check the address, and that the service is running";
  }

  private final class Dialled extends ChannelLink {
    Dialled(Address address) {
      super(TcpClient.this, address);
    }

    @Override
    void hangUp(Channel socket) {
      if (closing || !socket.isActive()) {
        super.hangUp(socket);
      } else {
        spares.keep(socket);
        wakeAt(now() + SPARE_SOCKET_WAIT);
      }
    }

    @Override
    void flush() {
      super.flush();
      if (!isClosed() && !closing) {
        spares.renew();
      }
    }
  }
}
