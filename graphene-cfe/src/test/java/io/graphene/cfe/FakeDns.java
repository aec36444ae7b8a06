package io.graphene.cfe;

import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Gives every name the addresses that a test sets, which at first are none. */
final class FakeDns implements Resolver {
  final AtomicInteger lookups = new AtomicInteger();
  volatile boolean ranOnEventLoop;

  /** Each lookup waits for this. */
  volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  private volatile List<InetAddress> addresses = List.of();

  void answer(String... numbers) {
    addresses = Arrays.stream(numbers).map(NetUtil::createInetAddressFromIpAddressString).toList();
  }

  @Override
  public List<InetAddress> resolve(String host) throws UnknownHostException {
    if (Transport.onEventLoop()) {
      ranOnEventLoop = true;
    }
    lookups.incrementAndGet();
    gate.join();
    List<InetAddress> found = addresses;
    if (found.isEmpty()) {
      throw new UnknownHostException(host);
    }
    return found;
  }
}
