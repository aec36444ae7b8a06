package io.graphene.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.graphene.cli.command.Failure;
import io.graphene.internal.call.Workers;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;

/** Serves /healthz, /readyz and /metrics, on threads of its own. */
final class StatusServer implements AutoCloseable {
  private static final int CONNECTIONS = 64;
  private static final String PLAIN = "text/plain; charset=utf-8";
  private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

  // The JDK's server has no bounds unless these are set before its first use.
  static {
    Map.of(
            "jdk.httpserver.maxConnections", CONNECTIONS,
            "sun.net.httpserver.maxReqTime", 5,
            "sun.net.httpserver.maxRspTime", 10)
        .forEach((name, value) -> System.getProperties().putIfAbsent(name, value.toString()));
  }

  private final ExecutorService threads = Workers.pool("graphene-status", CONNECTIONS, CONNECTIONS);
  private final PrometheusMetrics metrics = new PrometheusMetrics();
  private final Address address;
  private final HttpServer server;
  private volatile BooleanSupplier ready = () -> false;

  /** Starts listening. It is not ready until {@link #readyWhen} says so. */
  StatusServer(Address wanted) {
    InetSocketAddress socket = new InetSocketAddress(wanted.host(), wanted.port());
    try {
      server = HttpServer.create(socket, 0);
    } catch (IOException e) {
      throw new Failure(
          "cannot listen on %s: %s; choose another address or port for --status"
              .formatted(wanted, Transport.describe(e)));
    }
    address = Address.of(server.getAddress());
    metrics.gauge("ready", "1 if /readyz answers 200", () -> ready.getAsBoolean() ? 1 : 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  Address address() {
    return address;
  }

  Metrics metrics() {
    return metrics;
  }

  void readyWhen(BooleanSupplier test) {
    ready = test;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
    metrics.close();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      switch (Objects.toString(exchange.getRequestURI().getPath())) {
        case "/healthz" -> send(exchange, 200, PLAIN, "ok\n");
        case "/readyz" -> {
          boolean isReady = ready.getAsBoolean();
          send(exchange, isReady ? 200 : 503, PLAIN, isReady ? "ready\n" : "not ready\n");
        }
        case "/metrics" -> send(exchange, 200, PROMETHEUS, metrics.scrape());
        default -> send(exchange, 404, PLAIN, "the pages are /healthz, /readyz and /metrics\n");
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String type, String page)
      throws IOException {
    byte[] body = page.getBytes(UTF_8);
    boolean headOnly = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, headOnly ? -1 : body.length);
    if (!headOnly) {
      exchange.getResponseBody().write(body);
    }
  }
}
