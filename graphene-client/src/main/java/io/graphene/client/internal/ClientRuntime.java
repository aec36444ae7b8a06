package io.graphene.client.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.call.Workers;
import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.TcpClient;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.KeyDirectory;
import io.netty.channel.EventLoop;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A {@link GrapheneClient} over TCP. */
public final class ClientRuntime implements GrapheneClient {
  private static final Executor HANDSHAKES =
      Workers.pool("graphene-handshake", Runtime.getRuntime().availableProcessors(), 10_000);

  private final KeyDirectory directory;
  private final TcpClient transport;
  private boolean closed;

  /** Takes ownership of the directory. */
  public ClientRuntime(
      KeyDirectory directory,
      Clock clock,
      ClientSettings settings,
      List<Address> addresses,
      Resolver resolver) {
    this.directory = directory;
    this.transport =
        new TcpClient(new Party(directory, clock, HANDSHAKES), settings, addresses, resolver);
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

  /** Makes a call or, given an owner, opens a stream. See {@link ClientEngine#submit}. */
  public synchronized CompletableFuture<Response> submit(
      Request request, @Nullable StreamEnd stream) {
    // Under the lock, a call is either ahead of the close on the loop, or refused here.
    if (closed) {
      return CompletableFuture.failedFuture(
          new GrapheneException(Reason.CLOSED, "the client was closed"));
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
    CompletableFuture<Void> done;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      done = transport.close();
    }
    directory.close();
    if (!Transport.onEventLoop()) {
      done.completeOnTimeout(null, 5, SECONDS).join();
    }
  }
}
