package io.graphene.benchmarks.wide;

import io.graphene.ConnectionPolicy;
import io.graphene.DatagramFlow;
import io.graphene.GrapheneStream;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** The ways in which a user can send a body and get it back, and the two uses of a receipt. */
enum Way {
  TLS("JDK TLS 1.3, for comparison"),
  ASYNC("`sendAsync`"),
  ASYNC_UNSIGNED("`sendAsync`, unsigned"),
  BLOCKING("`send`, blocking handler"),
  BLOCKING_UNSIGNED("`send`, blocking handler, unsigned"),
  RECONNECT("Reconnecting, a client for each caller"),
  FRONT_END("Through the front end"),
  UDP("UDP"),
  UDP_UNSIGNED("UDP, unsigned"),
  DATAGRAMS("Unreliable datagrams over UDP"),
  STREAM("Stream"),
  TUNNEL("Tunnel"),
  PAPER("Suite `paper`", Suite.PAPER),
  DIVERSE_2("Suite `diverse-2`", Suite.DIVERSE_2),
  DIVERSE_3("Suite `diverse-3`", Suite.DIVERSE_3),
  DIVERSE_4("Suite `diverse-4`", Suite.DIVERSE_4),
  RECEIPT_WRITTEN("Receipt written as JSON"),
  RECEIPT_VERIFIED("Receipt parsed, verified and matched to its body");

  /** Without a shared window, every caller's body would be in memory at once. */
  private static final long MOST_UNSHARED = 256 << 20;

  /** A flow drops datagrams once 256 KiB wait, and a caller whose datagram is lost stops. */
  private static final long MOST_UNRELIABLE = 128 << 10;

  final String title;

  @SuppressWarnings("ImmutableEnumChecker") // A suite is immutable.
  final Suite suite;

  Way(String title) {
    this(title, Suite.DEFAULT);
  }

  Way(String title, Suite suite) {
    this.title = title;
    this.suite = suite;
  }

  /** Returns whether a cell can be run at all. A byte stream cannot echo nothing. */
  boolean fits(int size, int callers) {
    return switch (this) {
      case TLS, RECONNECT -> (long) size * callers <= MOST_UNSHARED;
      case DATAGRAMS -> size <= DatagramFlow.MAX_SIZE && (long) size * callers <= MOST_UNRELIABLE;
      case STREAM, TUNNEL -> size > 0;
      case RECEIPT_WRITTEN, RECEIPT_VERIFIED -> callers == 1;
      default -> true;
    };
  }

  /** Sets the callers going. */
  void start(Service service, Callers callers) throws IOException {
    switch (this) {
      case TLS -> tls(callers);
      case ASYNC, PAPER, DIVERSE_2, DIVERSE_3, DIVERSE_4 -> async(service.client(), callers);
      case ASYNC_UNSIGNED -> async(service.client().unsigned(), callers);
      case BLOCKING -> blocking(service.client(), callers);
      case BLOCKING_UNSIGNED -> blocking(service.client().unsigned(), callers);
      case RECONNECT -> reconnecting(service, callers);
      case FRONT_END -> async(service.client(callers.own(service.frontEnd()).port()), callers);
      case UDP -> async(service.client().udp(), callers);
      case UDP_UNSIGNED -> async(service.client().udp().unsigned(), callers);
      case DATAGRAMS -> datagrams(service, callers);
      case STREAM -> streams(service, callers);
      case TUNNEL -> tunnel(service, callers);
      case RECEIPT_WRITTEN, RECEIPT_VERIFIED -> receipts(service, callers);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static void tls(Callers callers) {
    EchoServer server = callers.own(Peer.JDK_TLS13.start(Workload.OPEN));
    EchoClient client = callers.own(server.newClient(server.address()));
    for (int i = 0; i < callers.count(); i++) {
      callers.chain(client::call);
    }
  }

  private static void async(GrapheneClient.Builder builder, Callers callers) {
    GrapheneClient client = callers.own(builder.build());
    for (int i = 0; i < callers.count(); i++) {
      chain(client, callers);
    }
  }

  private static void reconnecting(Service service, Callers callers) {
    List<GrapheneClient> clients = new ArrayList<>();
    for (int i = 0; i < callers.count(); i++) {
      clients.add(service.client().connectionPolicy(ConnectionPolicy.RECONNECT).build());
      clients.get(i).send(Request.of(Service.ASYNC, ""));
    }
    // Closed one by one, each would wait its turn behind the others' calls.
    callers.own(() -> clients.parallelStream().forEach(GrapheneClient::close));
    clients.forEach(client -> chain(client, callers));
  }

  private static void chain(GrapheneClient client, Callers callers) {
    callers.chain(
        body -> client.sendAsync(Request.of(Service.ASYNC, body)).thenApply(Response::body));
  }

  private static void blocking(GrapheneClient.Builder builder, Callers callers) {
    GrapheneClient client = callers.own(builder.build());
    Meter meter = callers.meter();
    CountDownLatch go = new CountDownLatch(1);
    for (int i = 0; i < callers.count(); i++) {
      callers.repeat(() -> {
        go.await();
        meter.echoed(client.send(Request.of(Service.BLOCKING, meter.body())).body());
      });
    }
    go.countDown();
  }

  private static void datagrams(Service service, Callers callers) {
    Meter meter = callers.meter();
    CompletableFuture<DatagramFlow> flow = new CompletableFuture<>();
    flow.complete(
        callers
            .own(service.client().udp().build())
            .openDatagrams(
                Request.of(Service.DATAGRAMS, ""),
                echo -> {
                  meter.echoed(echo);
                  if (!meter.isOver()) {
                    flow.join().send(meter.body());
                  }
                }));
    for (int i = 0; i < callers.count(); i++) {
      flow.join().send(meter.body());
    }
  }

  private static void streams(Service service, Callers callers) {
    GrapheneClient client = callers.own(service.client().build());
    List<GrapheneStream> streams =
        Stream.generate(() -> client.openStream(Service.STREAM)).limit(callers.count()).toList();
    streams.forEach(stream -> callers.echo(stream.input(), stream.output()));
  }

  private static void tunnel(Service service, Callers callers) throws IOException {
    Tunnel tunnel = Tunnel.builder(callers.own(service.client().build())).start();
    callers.own(() -> tunnel.shutdown(Duration.ZERO));
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < callers.count(); i++) {
      sockets.add(callers.own(new Socket(tunnel.address().getAddress(), tunnel.port())));
      sockets.get(i).setTcpNoDelay(true);
    }
    for (Socket socket : sockets) {
      callers.echo(socket.getInputStream(), socket.getOutputStream());
    }
  }

  private void receipts(Service service, Callers callers) {
    Meter meter = callers.meter();
    GrapheneClient client = callers.own(service.client().build());
    Receipt receipt = client.send(Request.of(Service.ASYNC, meter.body())).receipt().orElseThrow();
    byte[] json = receipt.toJson();
    callers.repeat(() -> {
      if (!(this == RECEIPT_WRITTEN
          ? Arrays.equals(receipt.toJson(), json)
          : holds(json, service, meter))) {
        throw new IllegalStateException("the receipt is wrong");
      }
      meter.count(1);
    });
  }

  private static boolean holds(byte[] json, Service service, Meter meter) {
    Receipt parsed = Receipt.parse(json);
    parsed.verify(service.pins());
    return parsed.matchesResponse(meter.body());
  }
}
