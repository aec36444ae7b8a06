package io.graphene.instance.internal;

import static java.util.Objects.requireNonNull;

import io.graphene.Response;
import io.graphene.client.Tunnel;
import io.graphene.instance.Handler;
import io.graphene.instance.TunnelTarget;
import io.graphene.internal.wire.Headers;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerAdapter;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Which handler answers which method, as a builder collects them. */
public final class Routes {
  /** The method that every instance answers by itself, so that a ping runs no application code. */
  public static final String PING = "graphene.ping";

  private static final Route PONG =
      new Route(call -> CompletableFuture.completedFuture(Response.of("")), false);

  private final Map<String, Route> calls = new HashMap<>();
  private final Map<String, StreamRouter.Route> streams = new HashMap<>();
  private @Nullable Executor executor;
  private @Nullable Executor streamExecutor;

  /** A handler, in the shape that both kinds share. */
  record Route(Handler.Async handler, boolean blocks) {}

  /** Adds a handler that runs on the executor. */
  public void addBlocking(String method, Handler handler) {
    requireNonNull(handler);
    add(
        calls,
        method,
        new Route(call -> CompletableFuture.completedFuture(handler.handle(call)), true));
  }

  /** Adds a handler that runs on the event loop. */
  public void addAsync(String method, Handler.Async handler) {
    add(calls, method, new Route(requireNonNull(handler), false));
  }

  /** Adds a stream handler that has a thread to itself. */
  public void addStream(String method, Handler.OfStreams handler) {
    add(streams, method, new StreamRouter.Route.Blocking(requireNonNull(handler)));
  }

  /** Adds a handler for the pipelines of streams. */
  public void addChannel(String method, ChannelHandler handler) {
    if (handler instanceof ChannelHandlerAdapter adapter && !adapter.isSharable()) {
      throw new IllegalArgumentException(
          "one handler serves every stream, so it must be @Sharable or a ChannelInitializer");
    }
    add(streams, method, new StreamRouter.Route.Pipeline(requireNonNull(handler)));
  }

  /** Adds the target of tunnels. */
  public void addTunnel(TunnelTarget target) {
    add(streams, Tunnel.METHOD, new StreamRouter.Route.Target((Forwarding) requireNonNull(target)));
  }

  /** Adds a handler for flows of datagrams. */
  public void addDatagrams(String method, Handler.OfDatagrams handler) {
    add(streams, method, new StreamRouter.Route.Datagrams(requireNonNull(handler)));
  }

  /** Adds the target of UDP tunnels. */
  public void addDatagramTunnel(TunnelTarget target) {
    Forwarding forwarding = (Forwarding) requireNonNull(target);
    if (forwarding.sendsHeader()) {
      throw new IllegalArgumentException("the PROXY protocol is sent only to a TCP target");
    }
    add(streams, Tunnel.DATAGRAM_METHOD, new StreamRouter.Route.DatagramTarget(forwarding));
  }

  /** Replaces the default executor of stream handlers. */
  public void runStreamsOn(Executor executor) {
    this.streamExecutor = requireNonNull(executor);
  }

  /** Replaces the default executor. */
  public void runOn(Executor executor) {
    this.executor = requireNonNull(executor);
  }

  public boolean isEmpty() {
    return calls.isEmpty() && streams.isEmpty();
  }

  /** Returns a dispatcher, which later changes here do not affect. */
  Router router() {
    Map<String, Route> withPing = new HashMap<>(calls);
    withPing.put(PING, PONG);
    return new Router(
        Map.copyOf(withPing), executor, new StreamRouter(Map.copyOf(streams), streamExecutor));
  }

  private static <R> void add(Map<String, R> table, String method, R route) {
    if (method.equals(PING) || table.putIfAbsent(Headers.method(method), route) != null) {
      throw new IllegalArgumentException("the method " + method + " already has a handler");
    }
  }
}
