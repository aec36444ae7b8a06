package io.graphene.cfe.internal.pool;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.internal.call.Workers;
import io.graphene.internal.log.Text;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * The addresses that the operator has listed, directly or in a file, with every name resolved.
 * Whatever fails or hangs keeps its last good answer. It is safe for many threads.
 */
public final class Roster implements AutoCloseable {
  private static final ThrottledLog PROBLEMS = new ThrottledLog(Roster.class);

  /** How long a reading waits for the file, and again for the names. */
  private static final int PATIENCE_MILLIS = 1000;

  private final ExecutorService lookups = Workers.pool("graphene-cfe-dns", 8, 10_000);
  private final ExecutorService reads = Workers.pool("graphene-cfe-file", 1, 1);
  private final Resolver resolver;
  private @Nullable InstancesFile file;
  private List<Address> fixed = List.of();
  private Map<String, Host> hosts = Map.of();
  private CompletableFuture<Void> polled = CompletableFuture.completedFuture(null);

  /** What a reading found. It is not complete while some name's first lookup is under way. */
  record Listing(Set<InetSocketAddress> addresses, boolean complete) {}

  /** Creates a roster, with the checks of {@link #replace}. */
  public Roster(List<Address> fixed, @Nullable Path file, Resolver resolver) {
    replace(fixed, file);
    this.resolver = resolver;
  }

  /**
   * Reads an instance's {@code HOST:PORT}.
   *
   * @throws IllegalArgumentException if nothing could listen there
   */
  public static Address parse(String text) {
    Address address = Address.parse(text);
    if (address.port() == 0) {
      throw new IllegalArgumentException(
          Text.quoted(text) + " has port 0; write the port that the instance listens on");
    }
    return address;
  }

  /**
   * Replaces the addresses and the file, unless it throws.
   *
   * @throws IllegalArgumentException if there are neither
   * @throws GrapheneException if the file cannot be used
   */
  public void replace(List<Address> addresses, @Nullable Path path) {
    if (addresses.isEmpty() && path == null) {
      throw new IllegalArgumentException("a front end needs instances, or a file of them");
    }
    // The file is read outside the lock, which the pool's thread takes too.
    InstancesFile opened = path == null ? null : new InstancesFile(path, System::nanoTime);
    synchronized (this) {
      fixed = List.copyOf(addresses);
      file = opened;
    }
  }

  @Override
  public void close() {
    lookups.shutdownNow();
    reads.shutdownNow();
  }

  /** Reads the file and resolves the names again, without blocking. The future never fails. */
  synchronized CompletableFuture<Listing> read() {
    if (file != null && polled.isDone()) {
      polled = begin(file::poll, reads);
    }
    return orGiveUp(polled).thenCompose(ignored -> resolve());
  }

  private synchronized CompletableFuture<Listing> resolve() {
    List<Address> listed =
        Stream.concat(fixed.stream(), file == null ? Stream.empty() : file.running().stream())
            .toList();
    Map<String, Host> current = new HashMap<>();
    for (Address address : listed) {
      current.computeIfAbsent(
          address.host(), name -> hosts.containsKey(name) ? hosts.get(name) : new Host(name));
    }
    hosts = current;
    var refreshed = current.values().stream().map(Host::refresh);
    return orGiveUp(CompletableFuture.allOf(refreshed.toArray(CompletableFuture<?>[]::new)))
        .thenApply(ignored -> listing(listed, current));
  }

  private static Listing listing(List<Address> listed, Map<String, Host> hosts) {
    boolean complete = hosts.values().stream().allMatch(Host::hasBeenTried);
    Set<InetSocketAddress> sockets = new LinkedHashSet<>();
    for (Address address : listed) {
      for (InetAddress number : requireNonNull(hosts.get(address.host())).known) {
        sockets.add(new InetSocketAddress(number, address.port()));
      }
    }
    return new Listing(sockets, complete);
  }

  private static CompletableFuture<Void> begin(Runnable work, ExecutorService workers) {
    try {
      return CompletableFuture.runAsync(work, workers);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private static CompletableFuture<Void> orGiveUp(CompletableFuture<Void> work) {
    return work.exceptionally(failure -> null)
        .completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS);
  }

  /** A name or a number, with at most one lookup under way. */
  private final class Host {
    private final String name;
    private final boolean literal;
    private volatile List<InetAddress> known;
    private volatile boolean failing;
    private CompletableFuture<Void> lookup = CompletableFuture.completedFuture(null);

    Host(String name) {
      InetAddress number = NetUtil.createInetAddressFromIpAddressString(name);
      this.name = name;
      this.literal = number != null;
      this.known = number == null ? List.of() : List.of(number);
    }

    boolean hasBeenTried() {
      return failing || !known.isEmpty();
    }

    /** Starts a lookup and returns it. One that is still under way has had its wait already. */
    CompletableFuture<Void> refresh() {
      if (literal || !lookup.isDone()) {
        return CompletableFuture.completedFuture(null);
      }
      lookup = begin(this::lookUp, lookups);
      return lookup;
    }

    private void lookUp() {
      try {
        known = List.copyOf(resolver.resolve(name));
        failing = false;
      } catch (UnknownHostException e) {
        if (!failing) {
          String meanwhile = known.isEmpty() ? "trying again" : "keeping its last addresses";
          PROBLEMS.log(Level.WARN, () -> "the name " + name + " does not resolve; " + meanwhile);
        }
        failing = true;
      }
    }
  }
}
