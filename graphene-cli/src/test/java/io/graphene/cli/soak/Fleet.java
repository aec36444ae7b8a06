package io.graphene.cli.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.graphene.Identity;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.StatusPages;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A key server, three instances and a front end, each a process from the shipped jar. */
final class Fleet implements AutoCloseable {
  static final String SERVICE = "prod/orders";

  // The whole heap is touched at the start, so that only memory outside it can move the RSS. A full
  // collection leaves no garbage in place, which it otherwise does to save time.
  private static final String[] CAPS = {
    "-Xms128m",
    "-Xmx128m",
    "-XX:+AlwaysPreTouch",
    "-XX:MarkSweepDeadRatio=0",
    "-XX:MaxDirectMemorySize=64m",
    "-XX:+ExitOnOutOfMemoryError"
  };

  final Path folder;
  final Server keyServer;
  final Server frontEnd;
  final List<Server> instances;

  private final Path jars;
  private Admin admin;

  Fleet(Path built, Path folder, Findings findings) throws IOException {
    this.folder = folder;
    // Copies, so that a build does not change them under a running fleet.
    this.jars = Files.createDirectory(folder.resolve("jars"));
    for (String jar : List.of("graphene-cks.jar", "graphene-ci.jar", "graphene-cfe.jar")) {
      Files.copy(built.resolve(jar), jars.resolve(jar));
    }
    this.keyServer = new Server("key-server", this::keyServerCommand, folder, findings);
    this.frontEnd = new Server("front-end", this::frontEndCommand, folder, findings);
    this.instances =
        Stream.of("instance-1", "instance-2", "instance-3")
            .map(name -> new Server(name, at -> instanceCommand(name, at), folder, findings))
            .toList();
  }

  void start() {
    Cli.graphene("cks", "init", "--dir", keys(), "--address", Server.ANY_PORT).run().ok();
    keyServer.start(Server.ANY_PORT);
    admin = new Admin(Identity.load(keys().resolve("admin")));
    for (Server instance : instances) {
      enrol(SERVICE, instance.name);
      instance.start(Server.ANY_PORT);
    }
    listInstances();
    frontEnd.start(Server.ANY_PORT);
    awaitAllReady();
  }

  /** Returns the instance that is never restarted, so that a leak in it can show. */
  Server steady() {
    return instances.get(0);
  }

  Path keys() {
    return folder.resolve("keys");
  }

  /** Returns where every instance stores a request's receipt before it answers. */
  List<Path> receipts() {
    return instances.stream().map(instance -> receiptsOf(instance.name)).toList();
  }

  Admin admin() {
    return admin;
  }

  Identity enrol(String name, String folderName) {
    return Enrolment.enrol(folder.resolve(folderName), admin.token(name));
  }

  /** Enrols a caller, and has it meet each instance, so that they can do without the key server. */
  Identity introduce(String name, String folderName) throws IOException {
    Identity caller = enrol(name, folderName);
    for (Server instance : instances) {
      try (GrapheneClient client = client(caller, instance).build()) {
        Work.idempotent(100).run(client);
      }
    }
    return caller;
  }

  GrapheneClient.Builder client(Identity caller, Server through) {
    return GrapheneClient.builder(caller).target(SERVICE + "@" + through.address());
  }

  /** Tells the front end where the instances are now. */
  void listInstances() {
    String list = instances.stream().map(Server::address).collect(joining("\n"));
    Disk.replace(folder.resolve("instances"), list.getBytes(UTF_8));
  }

  void awaitAllReady() {
    StatusPages pages = new StatusPages(frontEnd.process());
    await("the front end has every instance ready")
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(250))
        .until(() -> pages.metric("graphene_cfe_instances{state=\"ready\"}") == instances.size());
  }

  /** Stops every server with SIGTERM. */
  void stop() throws IOException {
    admin.close();
    for (Server server : all()) {
      server.end(false);
    }
  }

  @Override
  public void close() {
    all().stream().filter(each -> each.process() != null).forEach(each -> each.process().kill());
  }

  private List<Server> all() {
    List<Server> all = new ArrayList<>(List.of(frontEnd));
    all.addAll(instances);
    all.add(keyServer);
    return all;
  }

  private Path receiptsOf(String instance) {
    return folder.resolve(instance + "-receipts");
  }

  private Cli keyServerCommand(String address) {
    return jar("graphene-cks.jar", "run", "--dir", keys(), "--listen", address);
  }

  private Cli frontEndCommand(String address) {
    return jar("graphene-cfe.jar", "--listen", address, "--udp")
        .with("--instances-file", folder.resolve("instances"));
  }

  private Cli instanceCommand(String name, String address) {
    // Short sessions, so that the run sees many renewals and the table reaches its steady size.
    return jar("graphene-ci.jar", "--listen", address, "--identity", folder.resolve(name))
        .with("--allow", "prod/*", "--udp", "--unsigned", "--session-lifetime", "1m")
        .with("--echo", "--receipts", receiptsOf(name));
  }

  private Cli jar(String name, Object... args) {
    return Cli.graphene(args).fromJar(jars.resolve(name), CAPS);
  }
}
