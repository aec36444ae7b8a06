package io.graphene.instance.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.client.Tunnel;
import io.graphene.client.internal.stream.BlockingStream;
import io.graphene.client.internal.stream.Flow;
import io.graphene.client.internal.stream.Opening;
import io.graphene.client.internal.stream.Pipe;
import io.graphene.client.internal.stream.StreamChannel;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.Handler;
import io.graphene.internal.call.Workers;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.log.Text;
import io.graphene.internal.netty.LoopDriver;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.wire.Refusal;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Gives each stream to its handler, and knows which are still being served. */
final class StreamRouter implements AutoCloseable {
  private static final int THREADS = 1000;

  /** What serves a method's streams. */
  sealed interface Route {
    record Blocking(Handler.OfStreams handler) implements Route {}

    record Pipeline(ChannelHandler handler) implements Route {}

    record Target(Forwarding target) implements Route {}

    record Datagrams(Handler.OfDatagrams handler) implements Route {}

    record DatagramTarget(Forwarding target) implements Route {}
  }

  private final Map<String, Route> routes;
  private final @Nullable Forwarder forwarder;
  private final @Nullable DatagramForwarder datagramForwarder;
  private final Set<Pipe> served = ConcurrentHashMap.newKeySet();

  // Apart from the calls' pool, and with no queue: a stream may hold its thread for days.
  private final ExecutorService ownExecutor =
      new ThreadPoolExecutor(
          0, THREADS, 30, SECONDS, new SynchronousQueue<>(), Workers.daemons("graphene-stream"));
  private final Executor executor;

  StreamRouter(Map<String, Route> routes, @Nullable Executor executor) {
    this.routes = routes;
    this.executor = executor == null ? ownExecutor : executor;
    this.datagramForwarder =
        routes.get(Tunnel.DATAGRAM_METHOD) instanceof Route.DatagramTarget tunnel
            ? new DatagramForwarder(tunnel.target())
            : null;
    this.forwarder =
        routes.get(Tunnel.METHOD) instanceof Route.Target tunnel
            ? new Forwarder(tunnel.target(), Resolver.SYSTEM)
            : null;
  }

  /** Returns false while a tunnel's target is down. */
  boolean isReady() {
    return forwarder == null || forwarder.isUp();
  }

  /** Returns whether every handler has finished with its stream. */
  boolean isIdle() {
    return served.isEmpty();
  }

  void dispatch(InstanceCall call) {
    Route route = routes.getOrDefault(call.method(), routes.get(GrapheneServer.ANY_METHOD));
    if (route == null) {
      String missing = "the instance has no stream handler for " + Text.quoted(call.method());
      call.fail(new Refusal(Reason.UNKNOWN_METHOD, missing), false);
      return;
    }
    if (!call.begin()) {
      return;
    }
    if (route instanceof Route.Datagrams datagrams) {
      call.accept(flowFor(datagrams.handler(), call));
      return;
    }
    if (route instanceof Route.DatagramTarget && datagramForwarder != null) {
      datagramForwarder.forward(call);
      return;
    }
    Pipe pipe = new Pipe(((LoopDriver) call.driver()).loop());
    served.add(pipe);
    if (route instanceof Route.Blocking blocking) {
      try {
        executor.execute(() -> run(blocking.handler(), call, pipe));
      } catch (RejectedExecutionException e) {
        served.remove(pipe);
        call.fail(new Refusal(Reason.OVERLOADED, "every stream handler is busy; try again"), false);
      }
    } else if (route instanceof Route.Pipeline pipeline) {
      attach(pipeline.handler(), call, pipe);
    } else if (forwarder != null) {
      var _ = forwarder.forward(call, pipe).thenRun(() -> served.remove(pipe));
    }
  }

  @Override
  public void close() {
    ownExecutor.shutdown();
    if (forwarder != null) {
      forwarder.close();
    }
  }

  /** Fails the streams that handlers still have, unread bytes and all. */
  void abort(Refusal why) {
    served.forEach(pipe -> pipe.reset(why));
  }

  private void run(Handler.OfStreams handler, InstanceCall call, Pipe pipe) {
    try {
      // A custom executor may have kept it waiting.
      if (call.begin()) {
        BlockingStream stream = new BlockingStream(pipe, opening(call));
        call.accept(pipe);
        handler.handle(stream);
        stream.close();
      }
    } catch (Throwable failure) {
      // That the caller went away is not the handler's fault, and no news to the operator.
      if (!(failure instanceof IOException
          && failure.getCause() instanceof GrapheneException cause
          && cause.equals(pipe.failure()))) {
        Router.logFailure(call, failure);
      }
      pipe.reset(Router.HANDLER_FAILED);
    } finally {
      served.remove(pipe);
    }
  }

  private void attach(ChannelHandler handler, InstanceCall call, Pipe pipe) {
    call.accept(pipe);
    var _ =
        StreamChannel.start(pipe, opening(call), handler)
            .whenComplete((channel, failure) -> {
              if (channel == null) {
                Router.logFailure(call, failure);
                served.remove(pipe);
              } else {
                channel.closeFuture().addListener(closed -> served.remove(pipe));
              }
            });
  }

  private static Flow flowFor(Handler.OfDatagrams handler, InstanceCall call) {
    return new Flow(
        call.driver(),
        call.method(),
        call.headers(),
        (flow, datagram) -> {
          try {
            handler.receive(flow, datagram);
          } catch (Throwable failure) {
            Router.logFailure(call, failure);
            flow.reset(Router.HANDLER_FAILED);
          }
        });
  }

  private static Opening opening(InstanceCall call) {
    return new Opening(call.peer(), call.method(), call.headers());
  }
}
