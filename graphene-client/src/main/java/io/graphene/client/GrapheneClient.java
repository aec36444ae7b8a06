package io.graphene.client;

import static java.util.Objects.requireNonNull;

import io.graphene.ConnectionPolicy;
import io.graphene.DatagramFlow;
import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.internal.ClientPlan;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.Target;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.netty.Resolver;
import io.graphene.netty.GrapheneChannel;
import io.netty.channel.ChannelHandler;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls one service. A client is safe for many threads, and one serves a whole process: its calls
 * share a session and a connection, which it makes, remakes and renews by itself.
 *
 * <p>A call runs at most once. It is sent again only if it is {@linkplain Request#idempotent
 * idempotent}, or if the instance has vouched that it did not run.
 */
public interface GrapheneClient extends AutoCloseable {
  /** Starts building a client that calls as this identity. */
  static Builder builder(Identity identity) {
    return new Builder(identity);
  }

  /**
   * Makes a call and waits for its response. An interrupt cancels the call.
   *
   * @throws GrapheneException if the call fails
   * @throws IllegalStateException if this thread is an event loop, which must use {@link
   *     #sendAsync}
   */
  Response send(Request request);

  /**
   * Makes a call. The future fails with a {@link GrapheneException}, and cancelling it cancels the
   * call. It completes on an event loop, so an action that blocks needs an executor of its own.
   */
  CompletableFuture<Response> sendAsync(Request request);

  /** Opens a stream with no headers. See {@link #openStream(Request)}. */
  default GrapheneStream openStream(String method) {
    return openStream(Request.of(method, new byte[0]));
  }

  /**
   * Opens a stream, and waits until the instance has accepted it. The request gives the method, the
   * headers and the deadline for opening. Its body, if any, is the stream's first bytes.
   *
   * @throws GrapheneException if it does not open
   * @throws IllegalStateException if this thread is an event loop
   */
  GrapheneStream openStream(Request request);

  /** Opens a stream. The future behaves as that of {@link #sendAsync} does. */
  CompletableFuture<GrapheneStream> openStreamAsync(Request request);

  /**
   * Opens a stream as a Netty channel, with this handler in its pipeline. The future behaves as
   * that of {@link #sendAsync} does.
   */
  CompletableFuture<GrapheneChannel> openChannel(Request request, ChannelHandler handler);

  /**
   * Opens a flow of unreliable datagrams, and waits until the instance has accepted it. The request
   * gives the method, the headers and the deadline for opening. Its body, if any, is the first
   * datagram. The receiver runs on an event loop and must not block. If it throws, the flow fails.
   *
   * @throws GrapheneException if it does not open
   * @throws IllegalStateException if this thread is an event loop
   */
  DatagramFlow openDatagrams(Request request, Consumer<byte[]> receiver);

  /** Opens a flow of datagrams. The future behaves as that of {@link #sendAsync} does. */
  CompletableFuture<DatagramFlow> openDatagramsAsync(Request request, Consumer<byte[]> receiver);

  /**
   * Fails open calls and streams with {@link Reason#CLOSED}, and ends the session. First it waits,
   * for the client's timeout at most, to deliver the last bytes of streams whose output has ended.
   */
  @Override
  void close();

  /** Builds a client. Only {@link #target} is required. */
  final class Builder {
    private final Identity identity;
    private @Nullable Target target;
    private @Nullable TrustAnchor pins;
    private Suite suite = Suite.DEFAULT;
    private boolean signed = true;
    private boolean udp;
    private @Nullable ConnectionPolicy policy;
    private Duration timeout = ClientSettings.DEFAULT_TIMEOUT;
    private int maxBody = Limits.DEFAULT_MAX_BODY;
    private EventListener events = EventListener.NONE;
    private Clock clock = Clock.systemUTC();

    private Builder(Identity identity) {
      this.identity = requireNonNull(identity);
    }

    /**
     * Names the service and where to reach it: {@code NAME@HOST:PORT}. More addresses may follow,
     * after commas, and are tried in order.
     *
     * @throws IllegalArgumentException if it is not in that form
     */
    public Builder target(String target) {
      this.target = Target.parse(target);
      return this;
    }

    /** Trusts these pinned keys, and uses no key server. */
    public Builder pinnedKeys(TrustAnchor pins) {
      this.pins = requireNonNull(pins);
      return this;
    }

    /** Sets the suite, which the instance must accept. The default is {@link Suite#DEFAULT}. */
    public Builder suite(Suite suite) {
      this.suite = requireNonNull(suite);
      return this;
    }

    /** Uses UDP in place of TCP. The instance, and any front end, must listen for it. */
    public Builder udp() {
      this.udp = true;
      return this;
    }

    /** Turns message signatures and receipts off, which the instance must permit. */
    public Builder unsigned() {
      this.signed = false;
      return this;
    }

    /**
     * Sets what happens to an idle connection. The default is to keep it open or, in {@link
     * Suite#PAPER}, to close it and reconnect.
     */
    public Builder connectionPolicy(ConnectionPolicy policy) {
      this.policy = requireNonNull(policy);
      return this;
    }

    /** Sets the deadline of requests that have none of their own. The default is 30 seconds. */
    public Builder timeout(Duration timeout) {
      this.timeout = OutgoingRequest.checkTimeout(timeout);
      return this;
    }

    /** Sets the largest request or response body. The default is 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      this.maxBody = Limits.checkMaxBody(bytes);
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
     * Returns the client. It connects when it has its first call.
     *
     * @throws IllegalStateException if there is no target
     * @throws GrapheneException if the identity lacks a root key for the suite
     */
    public GrapheneClient build() {
      return new ClientRuntime(plan());
    }

    /** Settles the settings and opens the directory, for a client or a {@link FanOut}. */
    ClientPlan plan() {
      if (target == null) {
        throw new IllegalStateException("a client needs a target, such as prod/orders@host:7443");
      }
      ConnectionPolicy usual =
          suite.equals(Suite.PAPER) ? ConnectionPolicy.RECONNECT : ConnectionPolicy.KEEP_OPEN;
      ClientSettings settings =
          new ClientSettings(
              new Proposal(target.name(), (SuiteSpec) suite, signed),
              Objects.requireNonNullElse(policy, usual),
              timeout,
              maxBody,
              events);
      return new ClientPlan(
          Directories.open(identity, pins, List.of((SuiteSpec) suite)),
          clock,
          settings,
          target.addresses(),
          Resolver.SYSTEM,
          udp);
    }
  }
}
