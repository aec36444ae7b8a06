package io.graphene.embedding;

import static java.util.stream.Collectors.joining;

import io.graphene.Identity;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The other end, in the tests' own JVM, with the usual libraries and native code. */
final class Peer implements AutoCloseable {
  private final Path folder;
  private final List<Suite> suites;
  private final Identity identity;
  private final TrustAnchor pins;
  private final GrapheneServer server;

  /** The first suite decides the root keys, which must do for the others too. */
  Peer(Path folder, Suite... suites) {
    this.folder = folder;
    this.suites = List.of(suites);
    identity = Identity.generate("test/peer", suites[0]);
    Identity application = Identity.generate("test/application", suites[0]);
    application.save(folder.resolve("application"));
    TrustAnchor.savePins(folder.resolve("pins.json"), identity, application);
    pins = TrustAnchor.pinning(identity, application);
    GrapheneServer.Builder builder =
        GrapheneServer.builder(identity).pinnedKeys(pins).host("127.0.0.1").port(0);
    this.suites.forEach(builder::suite);
    server =
        builder
            .allow("test/application")
            .handle("call-back", request -> callBack(request.text()))
            .start();
  }

  /** Runs the application against this peer. A folder of jars is written {@code folder/*}. */
  Tools.Outcome meet(List<Path> classPath, String... options)
      throws IOException, InterruptedException {
    List<Object> arguments = new ArrayList<>(List.of(options));
    arguments.add("--enable-native-access=ALL-UNNAMED");
    arguments.addAll(List.of("-cp", Jars.join(classPath) + File.pathSeparator + Jars.logger()));
    arguments.addAll(
        List.of(Application.class.getName(), folder, "test/peer@127.0.0.1:" + server.port()));
    suites.forEach(suite -> arguments.add(suite.name()));
    return Jars.java(arguments.toArray());
  }

  /** Returns what the application prints when every exchange works. */
  String greetings() {
    return suites.stream().map(suite -> "hello over " + suite.name() + "\n").collect(joining());
  }

  @Override
  public void close() {
    server.close();
  }

  private Response callBack(String suiteAndPort) {
    String[] words = suiteAndPort.split(" ", 2);
    try (GrapheneClient client =
        GrapheneClient.builder(identity)
            .pinnedKeys(pins)
            .suite(Suite.parse(words[0]))
            .timeout(Duration.ofMinutes(1))
            .target("test/application@127.0.0.1:" + words[1])
            .build()) {
      return Response.of(client.send(Request.of("greet", "")).text());
    }
  }
}
