package io.graphene.client.internal;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.Tunnel;
import io.graphene.client.internal.stream.Pipe;
import io.graphene.client.internal.stream.Splice;
import io.graphene.internal.call.Failures;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.wire.Refusal;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.event.Level;

/** A {@link Tunnel} whose listener and sockets share the client's event loop. */
public final class TunnelRuntime implements Tunnel {
  private static final ThrottledLog LOG = new ThrottledLog(Tunnel.class);
  private static final Request OPEN = Request.of(METHOD, new byte[0]);
  private static final Refusal SHUT_DOWN = new Refusal(Reason.DRAINING, "the tunnel has shut down");
  private static final Duration ABORT = Duration.ofSeconds(1);

  private final ClientRuntime client;
  private final Set<Splice> splices = ConcurrentHashMap.newKeySet();
  private final Channel listener;
  private final InetSocketAddress address;

  /** Starts listening. */
  public TunnelRuntime(ClientRuntime client, Address address, boolean allowRemote) {
    checkPlace(address, allowRemote);
    this.client = client;
    ServerBootstrap bootstrap =
        Transport.server(client.loop())
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel socket) {
                    carry(socket);
                  }
                });
    Splice.configure(bootstrap::childOption);
    this.listener = Transport.bind(bootstrap, address);
    this.address = (InetSocketAddress) listener.localAddress();
  }

  /** Refuses an address beyond loopback, unless that is allowed. */
  static void checkPlace(Address address, boolean allowRemote) {
    InetSocketAddress wanted = new InetSocketAddress(address.host(), address.port());
    if (!allowRemote && !wanted.isUnresolved() && !wanted.getAddress().isLoopbackAddress()) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "anyone who can reach "
              + address
              + " could use this identity; listen on 127.0.0.1, or permit that with"
              + " --allow-remote-listen (allowRemote() in Java)");
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public int connections() {
    return splices.size();
  }

  @Override
  public void shutdown(Duration grace) {
    Waiting.checkMayWait("shut down from another thread");
    if (listener.isOpen()) {
      listener.close().awaitUninterruptibly();
    }
    if (!Waiting.until(splices::isEmpty, grace)) {
      client.loop().execute(() -> splices.forEach(splice -> splice.abort(SHUT_DOWN)));
      Waiting.until(splices::isEmpty, ABORT);
    }
  }

  // The stream opens before the socket has said anything, since some servers speak first.
  private void carry(Channel socket) {
    Pipe pipe = new Pipe(client.loop());
    Splice splice = Splice.join(socket, pipe);
    splices.add(splice);
    var opened = client.open(OPEN, pipe);
    var _ = splice.over().thenRun(() -> splices.remove(splice));
    // A socket that gives up takes its stream's place in the queue with it.
    socket.closeFuture().addListener(closed -> opened.cancel(false));
    var unusedToo =
        opened.whenComplete((response, failure) -> {
          if (failure != null && !opened.isCancelled()) {
            LOG.log(
                Level.WARN,
                () -> "cannot carry a connection: " + Failures.typed(failure).getMessage());
          }
        });
  }
}
