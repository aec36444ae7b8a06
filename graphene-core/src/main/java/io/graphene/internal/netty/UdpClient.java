package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.datagram.ClientEndpoint;
import io.graphene.internal.datagram.Endpoint;
import io.graphene.internal.engine.ClientConnection;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.mux.Link;
import io.graphene.internal.wire.Slice;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one {@link ClientEngine} over UDP, with a socket for each address that outlasts calls. */
public final class UdpClient extends LoopClient {
  /** How long a closed client goes on trying to say so. */
  private static final long LAST_WORDS = SECONDS.toNanos(1);

  private final List<Dialler> diallers;

  /** Creates a client on one of the shared loops. It connects when it has its first call. */
  public UdpClient(
      Party party, ClientSettings settings, List<Address> addresses, Resolver resolver) {
    super(party, settings, addresses, resolver);
    diallers = hosts.stream().map(Dialler::new).toList();
  }

  @Override
  public ClientConnection connect(int address, Function<Link, ClientConnection> factory) {
    return diallers.get(address).connect(factory);
  }

  @Override
  List<Channel> windDown() {
    List<Channel> open = new ArrayList<>();
    for (Dialler dialler : diallers) {
      dialler.sockets.values().forEach(socket -> open.add(socket.open.channel()));
      var limit = loop().schedule(dialler::close, LAST_WORDS, NANOSECONDS);
      dialler.endpoint.whenEmpty(() -> {
        limit.cancel(false);
        dialler.close();
      });
    }
    return open;
  }

  private record Socket(UdpSocket open, UdpSocket.Sender sender) {}

  /** The connections to one host. It has a socket for each of the host's addresses in use. */
  private final class Dialler extends UdpPort {
    final ClientEndpoint endpoint;
    final Map<InetSocketAddress, Socket> sockets = new HashMap<>();

    private final HostLookup host;
    private boolean closed;

    Dialler(HostLookup host) {
      super(UdpClient.this.loop());
      this.host = host;
      this.endpoint = new ClientEndpoint(this, host.address().toString(), host::failed);
    }

    ClientConnection connect(Function<Link, ClientConnection> factory) {
      return endpoint.connect(factory, host.next().thenApplyAsync(this::prepare, this));
    }

    @Override
    Endpoint<?> endpoint() {
      return endpoint;
    }

    @Override
    public void send(Slice datagram, InetSocketAddress to) {
      Socket socket = closed ? null : socketFor(to);
      if (socket != null) {
        socket.sender.send(datagram, to);
      }
    }

    @Override
    public void flush() {
      // A failure can close a socket on the way.
      List.copyOf(sockets.values()).forEach(socket -> socket.sender.flush());
    }

    void close() {
      closed = true;
      alarm.cancel();
      endpoint.discardAll();
      List.copyOf(sockets.keySet()).forEach(this::closeSocket);
    }

    private InetSocketAddress prepare(InetSocketAddress address) {
      List.copyOf(sockets.keySet()).stream()
          .filter(old -> !old.equals(address) && !endpoint.uses(old))
          .forEach(this::closeSocket);
      return address;
    }

    /** A front end that stops leaves connections that any other front end can carry on. */
    private void tryDetours(InetSocketAddress unreachable) {
      if (endpoint.uses(unreachable)) {
        // The host's name may stand for several.
        host.failed();
        for (HostLookup each : hosts) {
          var _ =
              each.next().thenAcceptAsync(other -> endpoint.tryDetour(unreachable, other), this);
        }
      }
    }

    private @Nullable Socket socketFor(InetSocketAddress to) {
      Socket socket = sockets.get(to);
      if (socket != null) {
        return socket;
      }
      UdpSocket made = UdpSocket.connect(loop(), to, new Reads(to));
      Throwable failure = made.failure();
      if (failure != null) {
        made.close();
        execute(() -> endpoint.unreachable(to, Transport.describe(failure)));
        return null;
      }
      socket = new Socket(made, made.sender());
      sockets.put(to, socket);
      return socket;
    }

    private void closeSocket(InetSocketAddress address) {
      Socket socket = sockets.remove(address);
      if (socket != null) {
        socket.sender.flush();
        socket.open.close();
      }
    }

    private final class Reads implements UdpSocket.Receiver {
      private final InetSocketAddress peer;

      Reads(InetSocketAddress peer) {
        this.peer = peer;
      }

      @Override
      public void receive(Slice datagram, InetSocketAddress from) {
        endpoint.receive(datagram, from);
      }

      @Override
      public void failed(Throwable cause) {
        String how = Transport.describe(cause);
        boolean refused = UdpSocket.isRefusal(cause);
        execute(() -> {
          if (!refused) {
            // This machine's own address may have changed. A new socket takes the new one.
            closeSocket(peer);
          }
          endpoint.unreachable(peer, refused ? "connection refused" : how);
          tryDetours(peer);
        });
      }
    }
  }
}
