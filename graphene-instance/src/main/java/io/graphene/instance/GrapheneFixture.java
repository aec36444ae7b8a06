package io.graphene.instance;

import io.graphene.Identity;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A server on loopback and a client that it admits, for tests. They speak the real protocol under
 * throwaway keys, with no key server and no files.
 *
 * <pre>{@code
 * try (var fixture = GrapheneFixture.start(s -> s.handle("hi", r -> Response.of("hello")))) {
 *   String answer = fixture.client().send(Request.of("hi", "")).text();
 * }
 * }</pre>
 */
public final class GrapheneFixture implements AutoCloseable {
  /** The server's name. */
  public static final String SERVER = "test/server";

  /** The name of {@link #client}, unless another is given. */
  public static final String CLIENT = "test/client";

  private final Identity caller;
  private final TrustAnchor anchor;
  private final GrapheneServer server;
  private final GrapheneClient client;

  private GrapheneFixture(String callerName, Consumer<GrapheneServer.Builder> setUp) {
    Identity service = Identity.generate(SERVER);
    this.caller = Identity.generate(callerName);
    this.anchor = TrustAnchor.pinning(service, caller);
    GrapheneServer.Builder builder =
        GrapheneServer.builder(service)
            .host("127.0.0.1")
            .port(0)
            .ioThreads(1)
            .pinnedKeys(anchor)
            .allow(callerName);
    setUp.accept(builder);
    this.server = builder.start();
    this.client = clientBuilder().build();
  }

  /** Starts a server, to whose builder {@code setUp} adds handlers and any other settings. */
  public static GrapheneFixture start(Consumer<GrapheneServer.Builder> setUp) {
    return start(CLIENT, setUp);
  }

  /** Does the same with a client of the given name, for handlers that look at who is calling. */
  public static GrapheneFixture start(String callerName, Consumer<GrapheneServer.Builder> setUp) {
    return new GrapheneFixture(callerName, setUp);
  }

  /** Returns a client with the default settings. */
  public GrapheneClient client() {
    return client;
  }

  /** Returns a builder of more clients with the same identity, which the caller must close. */
  public GrapheneClient.Builder clientBuilder() {
    return GrapheneClient.builder(caller)
        .pinnedKeys(anchor)
        .target(SERVER + "@127.0.0.1:" + server.port());
  }

  /** Returns the server. */
  public GrapheneServer server() {
    return server;
  }

  /** Returns the anchor that verifies both sides' receipts. */
  public TrustAnchor anchor() {
    return anchor;
  }

  /** Closes the client, and stops the server with no drain. */
  @Override
  public void close() {
    client.close();
    server.shutdown(Duration.ZERO);
  }
}
