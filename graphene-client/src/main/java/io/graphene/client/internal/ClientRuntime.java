package io.graphene.client.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.DatagramFlow;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.stream.BlockingStream;
import io.graphene.client.internal.stream.Flow;
import io.graphene.client.internal.stream.Opening;
import io.graphene.client.internal.stream.Pipe;
import io.graphene.client.internal.stream.StreamChannel;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.LoopClient;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.wire.Refusal;
import io.graphene.netty.GrapheneChannel;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.EventLoop;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link GrapheneClient} over TCP or UDP. */
public final class ClientRuntime implements GrapheneClient {
  private static final Logger LOG = LoggerFactory.getLogger(GrapheneClient.class);

  private final KeyDirectory directory;
  private final LoopClient transport;
  private final Duration timeout;
  private final Set<Pipe> pipes = ConcurrentHashMap.newKeySet();
  private @Nullable CompletableFuture<Void> stopped;

  /** Takes ownership of the directory, and uses TCP. */
  public ClientRuntime(
      KeyDirectory directory,
      Clock clock,
      ClientSettings settings,
      List<Address> addresses,
      Resolver resolver) {
    this(new ClientPlan(directory, clock, settings, addresses, resolver, false));
  }

  /** Takes ownership of the plan's directory. */
  public ClientRuntime(ClientPlan plan) {
    this.directory = plan.directory();
    this.timeout = plan.settings().timeout();
    this.transport = plan.transport();
    directory.onRevocation(transport::tickNow);
  }

  @Override
  public Response send(Request request) {
    return Waiting.result(() -> sendAsync(request));
  }

  @Override
  public CompletableFuture<Response> sendAsync(Request request) {
    return submit(request, null);
  }

  @Override
  public GrapheneStream openStream(Request request) {
    return Waiting.result(() -> openStreamAsync(request));
  }

  @Override
  public CompletableFuture<GrapheneStream> openStreamAsync(Request request) {
    return openAs(request, (pipe, opening) -> completedFuture(new BlockingStream(pipe, opening)));
  }

  @Override
  public CompletableFuture<GrapheneChannel> openChannel(Request request, ChannelHandler handler) {
    requireNonNull(handler);
    return openAs(request, (pipe, opening) -> StreamChannel.start(pipe, opening, handler));
  }

  @Override
  public DatagramFlow openDatagrams(Request request, Consumer<byte[]> receiver) {
    return Waiting.result(() -> openDatagramsAsync(request, receiver));
  }

  @Override
  public CompletableFuture<DatagramFlow> openDatagramsAsync(
      Request request, Consumer<byte[]> receiver) {
    requireNonNull(receiver);
    Flow flow =
        new Flow(
            transport,
            request.method(),
            request.headers(),
            (own, datagram) -> deliver(own, datagram, receiver));
    if (request.body().length > 0) {
      flow.send(request.body());
    }
    CompletableFuture<Response> opened = submit(headOf(request), flow);
    CompletableFuture<DatagramFlow> result = opened.thenApply(accepted -> flow);
    var _ =
        result.whenComplete((open, failure) -> {
          if (failure != null) {
            opened.cancel(false);
            flow.close();
          }
        });
    return result;
  }

  private static void deliver(Flow flow, byte[] datagram, Consumer<byte[]> receiver) {
    try {
      receiver.accept(datagram);
    } catch (RuntimeException e) {
      LOG.warn("the receiver of a flow of datagrams failed", e);
      flow.reset(new Refusal(Reason.HANDLER_FAILED, "the client's receiver failed"));
    }
  }

  /** The protocol opens a stream with no body. */
  private static Request headOf(Request request) {
    OutgoingRequest whole = (OutgoingRequest) request;
    return new OutgoingRequest(
        whole.method(), whole.headers(), new byte[0], whole.isIdempotent(), whole.ownTimeout());
  }

  /** Opens a pipe's stream. The pipe hears of a failure as well. */
  synchronized CompletableFuture<Response> open(Request request, Pipe pipe) {
    if (request.body().length > 0) {
      pipe.write(Unpooled.copiedBuffer(request.body()));
    }
    if (stopped != null) {
      pipe.closed(wasClosed());
    } else {
      pipes.add(pipe);
      var _ = pipe.over().thenRun(() -> pipes.remove(pipe));
    }
    return submit(headOf(request), pipe);
  }

  /** Makes a call or, given an owner, opens a stream. See {@link ClientEngine#submit}. */
  public synchronized CompletableFuture<Response> submit(
      Request request, @Nullable StreamEnd stream) {
    // Under the lock, a call is either ahead of the close on the loop, or refused here.
    if (stopped != null) {
      return CompletableFuture.failedFuture(wasClosed());
    }
    return transport.engine().submit((OutgoingRequest) request, stream);
  }

  public KeyDirectory directory() {
    return directory;
  }

  /** Returns the event loop that runs this client's calls and streams. */
  public EventLoop loop() {
    return transport.loop();
  }

  @Override
  public void close() {
    Directories.closeAfter(stop(), directory);
  }

  /** Closes all but the directory, without waiting. The future never fails. */
  public synchronized CompletableFuture<Void> stop() {
    if (stopped == null) {
      // On the loop, this comes after any channel's close that is already on its way there.
      stopped =
          completedFuture(null)
              .thenComposeAsync(_ -> finishStreams(), transport)
              .completeOnTimeout(null, timeout.toNanos(), NANOSECONDS)
              .thenCompose(_ -> closeTransport().completeOnTimeout(null, 5, SECONDS));
    }
    return stopped;
  }

  private CompletableFuture<Void> finishStreams() {
    return CompletableFuture.allOf(
        pipes.stream().filter(Pipe::finish).map(Pipe::over).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<Void> closeTransport() {
    if (pipes.stream().anyMatch(pipe -> !pipe.over().isDone() && pipe.finish())) {
      LOG.warn("the client closed before a stream's peer had read all of it; that stream was cut");
    }
    return transport.close();
  }

  private <T> CompletableFuture<T> openAs(
      Request request, BiFunction<Pipe, Opening, CompletableFuture<T>> face) {
    Pipe pipe = new Pipe(loop());
    CompletableFuture<Response> opened = open(request, pipe);
    CompletableFuture<T> result =
        opened.thenCompose(answer ->
            face.apply(pipe, new Opening(answer.peer(), request.method(), request.headers())));
    var _ =
        result.whenComplete((stream, failure) -> {
          // Nobody will get the stream, so nobody else can close it.
          if (failure != null) {
            opened.cancel(false);
            pipe.reset(new Refusal(Reason.CANCELLED, "the caller stopped waiting"));
          }
        });
    return result;
  }

  private static GrapheneException wasClosed() {
    return new GrapheneException(Reason.CLOSED, "the client was closed");
  }
}
