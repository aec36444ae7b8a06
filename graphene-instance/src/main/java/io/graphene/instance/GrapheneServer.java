package io.graphene.instance;

import static java.util.Objects.requireNonNull;

import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.internal.Directories;
import io.graphene.instance.internal.InstanceRuntime;
import io.graphene.instance.internal.Routes;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.handshake.Terms;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.Names;
import io.netty.channel.ChannelHandler;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A cloud instance: it admits the callers on its allow list, and hands their calls to handlers. */
public interface GrapheneServer extends AutoCloseable {
  /** The method under which a handler takes the calls that no other handler does. */
  String ANY_METHOD = "*";

  /** Starts building a server that answers as this identity. */
  static Builder builder(Identity identity) {
    return new Builder(identity);
  }

  /** Returns the address that it listens on. */
  InetSocketAddress address();

  /** Returns the port that it listens on. */
  default int port() {
    return address().getPort();
  }

  /**
   * Drains, then stops. It refuses new sessions, asks its clients to move, and waits for calls, for
   * streams and for the leases of disconnected sessions (10 seconds at most). After {@code grace}
   * it stops regardless.
   */
  void shutdown(Duration grace);

  /** Sets a quick test of whether a front end should send new sessions here. */
  void readyWhen(BooleanSupplier test);

  /** Returns false while it drains, fails that test, or is revoked or stale. */
  boolean isReady();

  /** Returns how many sessions it holds. */
  int sessions();

  /** Shuts down with 30 seconds of grace. */
  @Override
  default void close() {
    shutdown(Duration.ofSeconds(30));
  }

  /** Builds a server. It needs an allow list and a handler. */
  final class Builder {
    private final Identity identity;
    private final List<Predicate<String>> allowed = new ArrayList<>();
    private final Set<SuiteSpec> suites = new HashSet<>();
    private final Routes routes = new Routes();
    private @Nullable TrustAnchor pins;
    private String host = "0.0.0.0";
    private int port = 7443;
    private boolean unsigned;
    private boolean udp;
    private Duration lifetime = Delegation.MAX_LIFETIME;
    private int maxBody = Limits.DEFAULT_MAX_BODY;
    private int maxSessions = InstanceSettings.DEFAULT_MAX_SESSIONS;
    private long maxBuffered = Budget.defaultLimit();
    private int ioThreads = Transport.defaultThreads();
    private EventListener events = EventListener.NONE;
    private Clock clock = Clock.systemUTC();

    private Builder(Identity identity) {
      this.identity = requireNonNull(identity);
    }

    /** Sets the host name or address to listen on. The default is every interface. */
    public Builder host(String host) {
      this.host = requireNonNull(host);
      return this;
    }

    /** Sets the port, or picks a free one if it is 0. The default is 7443. */
    public Builder port(int port) {
      this.port = (int) Limits.inRange("the port", port, 0, 65_535);
      return this;
    }

    /** Listens for UDP as well as TCP, on the same port. */
    public Builder udp() {
      this.udp = true;
      return this;
    }

    /** Adds to the allow list: a name, {@code prod/*} for all names under one, or {@code *}. */
    public Builder allow(String... names) {
      Arrays.stream(names).map(Names::pattern).forEach(allowed::add);
      return this;
    }

    /**
     * Adds a quick test of names to the allow list, for a list that changes while the server runs.
     */
    public Builder allow(Predicate<String> test) {
      allowed.add(requireNonNull(test));
      return this;
    }

    /** Answers a method with a handler that may block. */
    public Builder handle(String method, Handler handler) {
      routes.addBlocking(method, handler);
      return this;
    }

    /** Answers a method with a handler that must not block. */
    public Builder handleAsync(String method, Handler.Async handler) {
      routes.addAsync(method, handler);
      return this;
    }

    /**
     * Sets what runs blocking handlers. A call that it rejects fails with {@link
     * Reason#OVERLOADED}. The default has up to 200 threads, and 10,000 calls may wait for one.
     */
    public Builder executor(Executor executor) {
      routes.runOn(executor);
      return this;
    }

    /** Serves a method's streams with a handler that may block. */
    public Builder handleStream(String method, Handler.OfStreams handler) {
      routes.addStream(method, handler);
      return this;
    }

    /**
     * Serves a method's streams as {@link io.graphene.netty.GrapheneChannel}s. The handler joins
     * every one's pipeline, as a Netty server's child handler does.
     */
    public Builder handleChannel(String method, ChannelHandler handler) {
      routes.addChannel(method, handler);
      return this;
    }

    /**
     * Passes the connections of {@link io.graphene.client.Tunnel}s on to a target. While that is
     * down, the server is not ready.
     */
    public Builder tunnel(TunnelTarget target) {
      routes.addTunnel(target);
      return this;
    }

    /** Takes the unreliable datagrams of a method's flows, with a handler that must not block. */
    public Builder handleDatagrams(String method, Handler.OfDatagrams handler) {
      routes.addDatagrams(method, handler);
      return this;
    }

    /**
     * Passes the datagrams of {@link io.graphene.client.Tunnel}s on to a UDP service.
     *
     * @throws IllegalArgumentException if the target asks for the PROXY protocol
     */
    public Builder tunnelDatagrams(TunnelTarget target) {
      routes.addDatagramTunnel(target);
      return this;
    }

    /**
     * Sets what runs stream handlers. A stream that it rejects fails with {@link
     * Reason#OVERLOADED}. The default has up to 1,000 threads, and no queue.
     */
    public Builder streamExecutor(Executor executor) {
      routes.runStreamsOn(executor);
      return this;
    }

    /** Trusts these pinned keys, and uses no key server. */
    public Builder pinnedKeys(TrustAnchor pins) {
      this.pins = requireNonNull(pins);
      return this;
    }

    /** Adds a suite to accept. If none is added, it accepts {@link Suite#DEFAULT} alone. */
    public Builder suite(Suite suite) {
      suites.add((SuiteSpec) requireNonNull(suite));
      return this;
    }

    /** Lets clients turn message signatures and receipts off. */
    public Builder permitUnsigned() {
      this.unsigned = true;
      return this;
    }

    /** Sets how long a session's keys last, from 5 seconds to the default of one hour. */
    public Builder sessionLifetime(Duration lifetime) {
      long longest = Delegation.MAX_LIFETIME.toSeconds();
      Limits.inRange(
          "a session's life in seconds",
          lifetime.toSeconds(),
          Terms.MIN_LIFETIME.toSeconds(),
          longest);
      this.lifetime = Duration.ofSeconds(lifetime.toSeconds());
      return this;
    }

    /** Sets the largest request or response body. The default is 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      this.maxBody = Limits.checkMaxBody(bytes);
      return this;
    }

    /** Sets the most sessions to keep. The default is 250,000. */
    public Builder maxSessions(int sessions) {
      this.maxSessions = (int) Limits.inRange("the session limit", sessions, 1, Integer.MAX_VALUE);
      return this;
    }

    /**
     * Sets the most bytes to hold for calls and streams, past which new ones fail with {@link
     * Reason#OVERLOADED}. The default is a quarter of the heap, up to 1 GiB.
     */
    public Builder maxBufferedBytes(long bytes) {
      this.maxBuffered = Limits.inRange("the buffer limit", bytes, 1, Long.MAX_VALUE);
      return this;
    }

    /** Sets the count of event loops. The default is half of the cores. */
    public Builder ioThreads(int threads) {
      this.ioThreads = (int) Limits.inRange("the count of event loops", threads, 1, 1024);
      return this;
    }

    /** Sets what hears of handshakes, reconnections and calls. */
    public Builder eventListener(EventListener events) {
      this.events = requireNonNull(events);
      return this;
    }

    /** Sets the clock that dates handshakes, for tests. Timers never use it. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock);
      return this;
    }

    /**
     * Starts listening. The server keeps the JVM alive until it is closed.
     *
     * @throws IllegalStateException if nobody is allowed, or nothing is handled
     * @throws GrapheneException if it cannot listen, or the identity lacks a root key for a suite
     */
    public GrapheneServer start() {
      if (allowed.isEmpty() || routes.isEmpty()) {
        throw new IllegalStateException("a server needs an allow list and a handler");
      }
      List<Predicate<String>> names = List.copyOf(allowed);
      Admission admission =
          new Admission(
              name -> names.stream().anyMatch(pattern -> pattern.test(name)),
              suites.isEmpty() ? Set.of(SuiteSpec.DEFAULT) : Set.copyOf(suites),
              unsigned,
              false);
      return new InstanceRuntime(
          Directories.open(identity, pins, admission.suites()),
          clock,
          new InstanceSettings(admission, lifetime, maxBody, maxSessions, maxBuffered, events),
          routes,
          new Address(host, port),
          ioThreads,
          udp);
    }
  }
}
