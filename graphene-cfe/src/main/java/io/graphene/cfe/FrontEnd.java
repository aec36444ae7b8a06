package io.graphene.cfe;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.cfe.internal.FrontEndRuntime;
import io.graphene.cfe.internal.pool.Roster;
import io.graphene.cfe.internal.tcp.Bounds;
import io.graphene.cfe.internal.tcp.TcpRelay;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.libraries.Libraries;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A relay in front of the instances of one service. It spreads new sessions over the instances that
 * are ready, and returns each reconnection to the instance that has its session. It holds no keys
 * and no sessions, so any number can run side by side.
 */
public interface FrontEnd extends AutoCloseable {
  /** Starts building a front end. */
  static Builder builder() {
    Libraries.checkNetty();
    return new Builder();
  }

  /** Returns the address that it listens on. */
  InetSocketAddress address();

  /** Returns the port that it listens on. */
  default int port() {
    return address().getPort();
  }

  /** Returns whether it is not shutting down, and has an instance that takes new sessions. */
  boolean isReady();

  /** Returns the instances, with those that have left the list and still run. */
  List<InstanceStatus> instances();

  /** Returns what it has done since it started. */
  Counts counts();

  /**
   * Replaces what was given to {@link Builder#instances} and {@link Builder#instancesFile}. An
   * instance that leaves the list gets no new sessions, and keeps those that it has. If this
   * throws, the running list stays.
   *
   * @throws IllegalArgumentException if an address is not {@code HOST:PORT}, or there is neither an
   *     address nor a file
   * @throws GrapheneException if it cannot use the file
   */
  void replaceInstances(List<String> addresses, @Nullable Path file);

  /**
   * Drains, then stops. It stops listening, asks its clients to finish their calls and leave, and
   * waits until they have. After {@code grace} it stops regardless. UDP stops at once, and its
   * connections go on through a successor or another front end.
   */
  void shutdown(Duration grace);

  /** Shuts down with 30 seconds of grace. */
  @Override
  default void close() {
    shutdown(Duration.ofSeconds(30));
  }

  /** What the probes of an instance have shown. */
  enum State {
    /** It takes new sessions. */
    READY,
    /** It is shutting down, and serves only the sessions that it has. */
    DRAINING,
    /** It runs, but asks for new sessions to go elsewhere. */
    NOT_READY,
    /** It has never answered, or has stopped answering. */
    DOWN
  }

  /**
   * One instance.
   *
   * @param address its {@code IP:PORT}
   * @param listed false if it has left the list, and is kept for the sessions that it has
   * @param connections how many are relayed to it now
   */
  record InstanceStatus(String address, State state, boolean listed, int connections) {}

  /**
   * Totals since the start, and the connections of the moment.
   *
   * @param open connections that are being relayed, or taken to an instance, now
   * @param pending connections that have no instance yet
   * @param newSessions PUBs that an instance answered
   * @param reconnections RECONs that went to their instance
   * @param expired RECONs that the front end answered with EXP
   * @param failovers times that a PUB went on to another instance
   * @param refused connections that the front end answered with ERR
   */
  record Counts(
      int open,
      int pending,
      long newSessions,
      long reconnections,
      long expired,
      long failovers,
      long refused,
      long bytesFromClients,
      long bytesFromInstances) {}

  /** Builds a front end. It needs {@link #instances} or {@link #instancesFile}. */
  final class Builder {
    private final List<Address> instances = new ArrayList<>();
    private @Nullable Path file;
    private Address listen = new Address("0.0.0.0", 7443);
    private Resolver resolver = Resolver.SYSTEM;
    private int maxConnections = 50_000;
    private int ioThreads = Transport.defaultThreads();

    private boolean udp;

    private Builder() {}

    /**
     * Sets the {@code HOST:PORT} to listen on; port 0 picks a free one. The default is port 7443 on
     * every interface.
     */
    public Builder listen(String address) {
      this.listen = Address.parse(address);
      return this;
    }

    /** Relays UDP as well as TCP, on the same port. Every instance must listen for it too. */
    public Builder udp() {
      this.udp = true;
      return this;
    }

    /** Adds instances, each as {@code HOST:PORT}. A host name stands for all of its addresses. */
    public Builder instances(String... addresses) {
      Arrays.stream(addresses).map(Roster::parse).forEach(instances::add);
      return this;
    }

    /** Adds the instances in a file, one {@code HOST:PORT} a line, and follows its changes. */
    public Builder instancesFile(Path file) {
      this.file = requireNonNull(file);
      return this;
    }

    /**
     * Sets the most connections to relay at once. The default is 50,000. It takes fewer if the
     * process may not open enough files.
     */
    public Builder maxConnections(int connections) {
      this.maxConnections =
          (int) Limits.inRange("the connection limit", connections, 1, Integer.MAX_VALUE);
      return this;
    }

    /** Sets the count of event loops. The default is half of the cores. */
    public Builder ioThreads(int threads) {
      this.ioThreads = (int) Limits.inRange("the count of event loops", threads, 1, 1024);
      return this;
    }

    /** Sets what looks host names up, for tests. */
    Builder resolver(Resolver resolver) {
      this.resolver = requireNonNull(resolver);
      return this;
    }

    /**
     * Starts listening, and waits up to three seconds for the first probes. Instances that are down
     * or do not resolve are no error. The front end keeps the JVM alive until it is closed.
     *
     * @throws IllegalArgumentException if it has neither instances nor a file of them
     * @throws GrapheneException if it cannot listen, or cannot use the file
     */
    public FrontEnd start() {
      int flows = udp ? Bounds.udpFlows(maxConnections) : 0;
      return new FrontEndRuntime(
          new Roster(instances, file, resolver),
          new TcpRelay.Settings(listen, ioThreads, Bounds.forConnections(maxConnections, flows)),
          flows);
    }
  }
}
