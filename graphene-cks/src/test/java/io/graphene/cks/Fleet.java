package io.graphene.cks;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.client.internal.directory.ServerDirectory;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.KeyId;
import io.graphene.testing.Cleanup;
import io.graphene.testing.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/** A key server and its peers on loopback, all closed after each test. */
final class Fleet extends Cleanup {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final Path dir;

  private KeyServer keyServer;
  private Admin admin;

  Fleet(Path dir) {
    this.dir = dir;
  }

  /** Sets up a key server on SQLite or, given a URL, on PostgreSQL, and starts it. */
  Fleet init(String database, Suite suite, KeyServer.Settings settings) {
    folder().init(List.of(new Address("127.0.0.1", 0)), database, suite);
    start(settings);
    return this;
  }

  Fleet init() {
    return init(null, Suite.DEFAULT, KeyServer.Settings.DEFAULT);
  }

  Fleet init(Duration rotationGrace, Clock clock) {
    return init(
        null,
        Suite.DEFAULT,
        new KeyServer.Settings(null, rotationGrace, EventListener.NONE, clock));
  }

  ServerFolder folder() {
    return new ServerFolder(dir.resolve("cks"));
  }

  void start(KeyServer.Settings settings) {
    start(folder(), settings);
  }

  void start(ServerFolder from, KeyServer.Settings settings) {
    keyServer = keep(KeyServer.start(from.path(), settings));
    admin = keep(keyServer.admin());
  }

  /** Opens the key server's SQLite database behind its back. */
  Connection connectToDatabase() throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + folder().path().resolve("keys.db"));
  }

  KeyServer keyServer() {
    return keyServer;
  }

  Admin admin() {
    return admin;
  }

  Identity enrol(String name) {
    return enrol(name, name);
  }

  Identity enrol(String name, String folder) {
    return Enrolment.enrol(dir.resolve(folder), admin.token(name));
  }

  GrapheneServer.Builder echoBuilder(Identity identity) {
    return GrapheneServer.builder(identity)
        .host("127.0.0.1")
        .port(0)
        .allow("*")
        .handleStream("pipe", stream -> stream.input().transferTo(stream.output()))
        .handle("echo", request -> Response.of(request.body()));
  }

  GrapheneServer echo(Identity identity) {
    return serve(echoBuilder(identity));
  }

  GrapheneServer serve(GrapheneServer.Builder builder) {
    GrapheneServer server = builder.start();
    keep(() -> server.shutdown(Duration.ZERO));
    return server;
  }

  /** Returns a builder for a client of the name orders. */
  static GrapheneClient.Builder clientBuilder(Identity identity, GrapheneServer server) {
    return GrapheneClient.builder(identity).target("orders@127.0.0.1:" + server.port());
  }

  GrapheneClient client(Identity identity, GrapheneServer server) {
    return keep(clientBuilder(identity, server).build());
  }

  ServerDirectory directory(Identity identity) {
    ServerDirectory directory =
        keep(ServerDirectory.open(EnrolledIdentity.of(identity), Resolver.SYSTEM));
    directory.started().join();
    return directory;
  }

  static Response call(GrapheneClient client) {
    Response response = client.send(Request.of("echo", "hello"));
    assertThat(response.text()).isEqualTo("hello");
    return response;
  }

  /** Makes one call in a new session, as a short-lived command does. */
  static Response callOnce(Identity identity, GrapheneServer server) {
    try (GrapheneClient client = clientBuilder(identity, server).build()) {
      return call(client);
    }
  }

  /** Sends a byte down a stream, and waits for it to come back. */
  static void bounce(GrapheneStream stream) throws IOException {
    stream.readTimeout(PATIENCE);
    stream.output().write(42);
    stream.output().flush();
    assertThat(stream.input().read()).isEqualTo(42);
  }

  /** Returns an address that accepts connections and never answers. */
  String hungAddress() {
    Relay relay = keep(new Relay(keyServer.address().getPort()));
    relay.hang(true);
    return relay.address();
  }

  static KeyId id(Identity identity) {
    return KeyId.require(identity.keyId());
  }

  static void assertFails(Reason reason, Runnable action) {
    GrapheneException failure = failureOf(action::run);
    assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
  }

  /** Waits until the assertions pass. */
  static void eventually(Runnable assertions) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(PATIENCE)
        .ignoreException(GrapheneException.class)
        .untilAsserted(assertions::run);
  }
}
