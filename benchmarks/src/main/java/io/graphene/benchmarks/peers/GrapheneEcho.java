package io.graphene.benchmarks.peers;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.EventListener;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Graphene, through its public API and with its defaults. */
public final class GrapheneEcho implements EchoServer {
  private static final String METHOD = "echo";

  private final Ends ends;
  private final AtomicLong full = new AtomicLong();
  private final AtomicLong resumptions = new AtomicLong();
  private final Workload workload;

  private final boolean signed;
  private final boolean udp;
  private final GrapheneServer server;

  /** Starts a server, with new identities for the suite. */
  public GrapheneEcho(Workload workload, Suite suite, boolean signed) {
    this(workload, suite, signed, false);
  }

  /** Starts a server whose clients use UDP or TCP. */
  public GrapheneEcho(Workload workload, Suite suite, boolean signed, boolean udp) {
    this.udp = udp;
    this.ends = Ends.generate(suite);
    this.workload = workload;

    this.signed = signed;
    GrapheneServer.Builder builder = ends.server().ioThreads(1).eventListener(new Counter());
    if (udp) {
      builder.udp();
    }
    if (!signed) {
      builder.permitUnsigned();
    }
    if (workload.blocks()) {
      builder.handle(METHOD, request -> Response.of(request.body()));
    } else {
      builder.handleAsync(METHOD, request -> completedFuture(Response.of(request.body())));
    }
    server = builder.start();
  }

  @Override
  public InetSocketAddress address() {
    return server.address();
  }

  @Override
  public EchoClient newClient(InetSocketAddress address) {
    GrapheneClient.Builder builder =
        ends.client(address.getPort()).connectionPolicy(workload.policy());
    if (udp) {
      builder.udp();
    }
    GrapheneClient client = (signed ? builder : builder.unsigned()).build();
    return new EchoClient() {
      @Override
      public CompletableFuture<byte[]> call(byte[] body) {
        return client.sendAsync(Request.of(METHOD, body)).thenApply(GrapheneEcho.this::bodyOf);
      }

      @Override
      public byte[] callAndWait(byte[] body) {
        return bodyOf(client.send(Request.of(METHOD, body)));
      }

      @Override
      public void close() {
        client.close();
      }
    };
  }

  @Override
  public Handshakes handshakes() {
    return new Handshakes(full.get(), resumptions.get());
  }

  @Override
  public void close() {
    server.shutdown(Duration.ZERO);
  }

  private byte[] bodyOf(Response response) {
    if (response.receipt().isPresent() != signed) {
      throw new IllegalStateException("a response was " + (signed ? "unsigned" : "signed"));
    }
    return response.body();
  }

  private final class Counter implements EventListener {
    @Override
    public void handshake(@Nullable Reason failure) {
      full.incrementAndGet();
    }

    @Override
    public void reconnection(boolean resumed) {
      if (resumed) {
        resumptions.incrementAndGet();
      }
    }
  }
}
