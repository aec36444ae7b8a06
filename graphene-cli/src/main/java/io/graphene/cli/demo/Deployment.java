package io.graphene.cli.demo;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.Identity;
import io.graphene.Response;
import io.graphene.cfe.FrontEnd;
import io.graphene.cks.KeyServer;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.files.Disk;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Real servers on loopback, in a temporary folder. Closing it leaves nothing behind. */
final class Deployment implements AutoCloseable {
  private final Path folder;
  private final Deque<Runnable> stops = new ArrayDeque<>();

  Deployment() throws IOException {
    folder = Files.createTempDirectory("graphene-demo-");
  }

  Path folder(String name) {
    return folder.resolve(name);
  }

  KeyServer startKeyServer() {
    KeyServer server = KeyServer.startNew(folder("cks"));
    stops.push(server::close);
    return server;
  }

  Address startInstance(Identity identity, String allowed) {
    GrapheneServer server =
        GrapheneServer.builder(identity)
            .host("127.0.0.1")
            .port(0)
            .allow(allowed)
            .handleAsync("echo", request -> completedFuture(Response.of(request.body())))
            .start();
    stops.push(() -> server.shutdown(Duration.ZERO));
    return Address.of(server.address());
  }

  FrontEnd startFrontEnd(List<Address> instances) {
    FrontEnd frontEnd =
        FrontEnd.builder()
            .listen("127.0.0.1:0")
            .instances(instances.stream().map(Address::toString).toArray(String[]::new))
            .start();
    stops.push(() -> frontEnd.shutdown(Duration.ZERO));
    return frontEnd;
  }

  @Override
  public void close() throws IOException {
    // After Ctrl-C the thread is interrupted, which would cut the servers' own waits short.
    Thread.interrupted();
    stops.forEach(Runnable::run);
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(Disk::delete);
    }
  }
}
