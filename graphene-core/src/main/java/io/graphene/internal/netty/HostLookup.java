package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Workers;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one address resolved, without blocking. An answer is used while a fresher one is fetched,
 * and an address that fails gives way to the host's next. It is safe for many threads.
 */
public final class HostLookup {
  private static final long FRESH = SECONDS.toNanos(5);
  private static final Executor LOOKUPS = Workers.pool("graphene-dns", 4, 10_000);

  private final Address address;
  private final Resolver resolver;
  private final boolean literal;
  private List<InetAddress> known = List.of();
  private @Nullable CompletableFuture<InetSocketAddress> pending;
  private long askedAt;
  private int choice;
  private boolean suspect;

  /** Creates a lookup. Nothing is resolved until it is needed. */
  public HostLookup(Address address, Resolver resolver) {
    InetAddress number = NetUtil.createInetAddressFromIpAddressString(address.host());
    this.address = address;
    this.resolver = resolver;
    this.literal = number != null;
    if (number != null) {
      known = List.of(number);
    }
  }

  public Address address() {
    return address;
  }

  /** Returns where to connect. It fails with {@link Reason#UNREACHABLE} if the name is unknown. */
  public synchronized CompletableFuture<InetSocketAddress> next() {
    boolean mustWait = known.isEmpty() || (suspect && !literal);
    CompletableFuture<InetSocketAddress> lookup = pending;
    if (lookup == null && !literal && (mustWait || System.nanoTime() - askedAt > FRESH)) {
      askedAt = System.nanoTime();
      suspect = false;
      lookup = CompletableFuture.supplyAsync(this::resolve, LOOKUPS);
      pending = lookup;
    }
    return mustWait && lookup != null ? lookup : CompletableFuture.completedFuture(chosen());
  }

  /** Says that the last address could not be reached. */
  public synchronized void failed() {
    choice++;
    suspect = true;
  }

  private InetSocketAddress resolve() {
    try {
      return finish(resolver.resolve(address.host()));
    } catch (UnknownHostException e) {
      return finish(List.of());
    }
  }

  private synchronized InetSocketAddress finish(List<InetAddress> found) {
    pending = null;
    if (!found.isEmpty()) {
      known = found;
    } else if (known.isEmpty()) {
      throw new GrapheneException(
          Reason.UNREACHABLE, "the host name " + address.host() + " does not resolve");
    }
    return chosen();
  }

  private InetSocketAddress chosen() {
    return new InetSocketAddress(known.get(Math.floorMod(choice, known.size())), address.port());
  }
}
