package io.graphene.instance.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.client.internal.stream.Pipe;
import io.graphene.client.internal.stream.Splice;
import io.graphene.instance.TunnelTarget;
import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.HostLookup;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.SharedLoops;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.wire.Refusal;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.event.Level;

/**
 * The instance's end of tunnels. It connects to the target for each stream, and knows from those
 * attempts whether the target is up. It connects on its own account only at the start, and while
 * the target is down.
 */
final class Forwarder implements AutoCloseable {
  private static final int CONNECT_SECONDS = 3;
  private static final int RECHECK_MILLIS = 500;
  private static final ThrottledLog LOG = new ThrottledLog(TunnelTarget.class);

  private final Forwarding target;
  private final HostLookup host;
  private final EventLoop checker;
  private final AtomicBoolean down = new AtomicBoolean();
  private final AtomicBoolean rechecking = new AtomicBoolean();
  private volatile boolean closed;

  /**
   * Checks the target once, and waits for the result.
   *
   * @throws GrapheneException if the target is not on loopback and must be
   */
  Forwarder(Forwarding target, Resolver resolver) {
    this.target = target;
    this.host = new HostLookup(target.address(), resolver);
    InetSocketAddress first = host.next().exceptionally(unknown -> null).join();
    if (first != null) {
      target.checkPlace(first);
    }
    this.checker = SharedLoops.acquire();
    check().join();
  }

  /** Returns whether the last attempt to connect succeeded. */
  boolean isUp() {
    return !down.get();
  }

  /** Connects, and then accepts the stream. The future completes when both are over. */
  CompletableFuture<Void> forward(InstanceCall call, Pipe pipe) {
    CompletableFuture<Void> over = new CompletableFuture<>();
    connect(
        pipe.loop(),
        new ArrayList<>(),
        socket -> {
          if (target.sendsHeader()) {
            var _ = ProxyHeader.announce(socket, call.peer(), Address.parse(call.remote()));
          }
          var _ = Splice.join(socket, pipe).over().thenRun(() -> over.complete(null));
          call.accept(pipe);
        },
        why -> {
          // Where the target is, is the operator's business.
          call.fail(new Refusal(Reason.UNREACHABLE, "cannot reach its target: " + why), false);
          over.complete(null);
        });
    return over;
  }

  @Override
  public void close() {
    closed = true;
    SharedLoops.release();
  }

  private CompletableFuture<Void> check() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    connect(
        checker,
        new ArrayList<>(),
        socket -> {
          if (target.sendsHeader()) {
            var _ = ProxyHeader.announceCheck(socket);
          }
          Splice.closeCleanly(socket);
          done.complete(null);
        },
        why -> done.complete(null));
    return done;
  }

  private void recheckWhileDown() {
    if (!closed && down.get() && !rechecking.getAndSet(true)) {
      Runnable again =
          () -> {
            rechecking.set(false);
            if (!closed && down.get()) {
              var _ = check();
            }
          };
      var _ = checker.schedule(again, RECHECK_MILLIS, MILLISECONDS);
    }
  }

  /** Tries each of the host's addresses once. Either callback runs on the loop. */
  private void connect(
      EventLoop loop,
      List<InetSocketAddress> tried,
      Consumer<Channel> connected,
      Consumer<String> failed) {
    var _ =
        host.next()
            .thenApply(target::checkPlace)
            .whenCompleteAsync(
                (address, failure) -> {
                  if (failure != null) {
                    wentDown(Failures.typed(failure).getMessage());
                    failed.accept("its host name does not lead to it");
                    return;
                  }
                  tried.add(address);
                  ChannelFuture attempt = dial(loop, address);
                  attempt.addListener(done -> {
                    if (done.isSuccess()) {
                      cameUp();
                      connected.accept(attempt.channel());
                    } else {
                      retry(loop, tried, connected, failed, describe(done.cause()));
                    }
                  });
                },
                loop);
  }

  private void retry(
      EventLoop loop,
      List<InetSocketAddress> tried,
      Consumer<Channel> connected,
      Consumer<String> failed,
      String why) {
    host.failed();
    var _ =
        host.next()
            .whenCompleteAsync(
                (next, failure) -> {
                  if (next == null || tried.contains(next)) {
                    wentDown(why);
                    failed.accept(why);
                  } else {
                    connect(loop, tried, connected, failed);
                  }
                },
                loop);
  }

  private static ChannelFuture dial(EventLoop loop, InetSocketAddress address) {
    Bootstrap bootstrap =
        Transport.client(loop)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_SECONDS * 1000)
            .handler(new ChannelInboundHandlerAdapter());
    Splice.configure(bootstrap::option);
    return bootstrap.connect(address);
  }

  private void cameUp() {
    if (down.get() && down.getAndSet(false)) {
      LOG.log(Level.INFO, () -> "the target " + target.address() + " is back");
    }
  }

  private void wentDown(String why) {
    if (!down.getAndSet(true)) {
      LOG.log(
          Level.WARN,
          () ->
              "cannot reach the target %s: %s; not ready until it answers"
                  .formatted(target.address(), why));
    }
    recheckWhileDown();
  }

  private static String describe(Throwable cause) {
    return cause instanceof ConnectTimeoutException
        ? "no answer within " + CONNECT_SECONDS + " s"
        : Transport.describe(cause);
  }
}
