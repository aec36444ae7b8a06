package io.graphene.client.internal.directory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.internal.call.Workers;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.HostLookup;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds out quickly whether the key server is worth waiting for. It sends the front end's probe,
 * which a live server answers with no cryptography, so a slow start here is not taken for an outage
 * there.
 */
final class Pulse {
  private static final int STEP_MILLIS = 250;
  private static final Executor PROBES = Workers.pool("graphene-pulse", 32, 100_000);

  private Pulse() {}

  /** Gives the first address to say that it is ready, or nothing once all have failed to. */
  static CompletableFuture<Optional<Address>> firstReady(List<Address> all, Resolver resolver) {
    CompletableFuture<Optional<Address>> first = new CompletableFuture<>();
    AtomicInteger left = new AtomicInteger(all.size());
    for (Address address : all) {
      PROBES.execute(() -> {
        if (isReady(address, resolver)) {
          first.complete(Optional.of(address));
        } else if (left.decrementAndGet() == 0) {
          first.complete(Optional.empty());
        }
      });
    }
    return first;
  }

  private static boolean isReady(Address address, Resolver resolver) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      CompletableFuture<InetSocketAddress> host = new HostLookup(address, resolver).next();
      socket.connect(host.orTimeout(STEP_MILLIS, MILLISECONDS).join(), STEP_MILLIS);
      socket.setSoTimeout(STEP_MILLIS);
      socket.getOutputStream().write(Message.Recon.probe().encode());
      int size = new Message.Exp(1, Health.READY).encode().length;
      Message answer = Message.decode(Slice.of(socket.getInputStream().readNBytes(size)));
      return answer instanceof Message.Exp exp && exp.health() == Health.READY;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }
}
