package io.graphene.benchmarks.tunnel;

import io.graphene.Identity;
import io.graphene.TrustAnchor;
import io.graphene.benchmarks.harness.Child;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Either end of a Graphene tunnel as a process, with default settings. */
public final class End {
  private static final String SERVER = "server";
  private static final String CLIENT = "client";
  private static final String PINS = "pins.json";

  private End() {}

  /** Writes both ends' keys into a folder. */
  static void makeKeys(Path folder) {
    Identity server = Identity.generate(SERVER);
    Identity client = Identity.generate(CLIENT);
    server.save(folder.resolve(SERVER));
    client.save(folder.resolve(CLIENT));
    TrustAnchor.savePins(folder.resolve(PINS), server, client);
  }

  /** Starts an end that passes connections on to a loopback port. */
  static Child start(Path folder, boolean client, int port) throws IOException {
    return Child.java(End.class, folder.toString(), client ? CLIENT : SERVER, "127.0.0.1:" + port);
  }

  /** Takes the folder, the role and the next address, and runs until its input ends. */
  public static void main(String[] args) throws IOException {
    Identity identity = Identity.load(Path.of(args[0], args[1]));
    TrustAnchor pins = TrustAnchor.load(Path.of(args[0], PINS));
    int port;
    if (args[1].equals(CLIENT)) {
      var client = GrapheneClient.builder(identity).pinnedKeys(pins).target(SERVER + "@" + args[2]);
      port = Tunnel.builder(client.build()).start().port();
    } else {
      port =
          GrapheneServer.builder(identity)
              .pinnedKeys(pins)
              .host("127.0.0.1")
              .port(0)
              .allow(CLIENT)
              .tunnel(TunnelTarget.of(args[2]))
              .start()
              .port();
    }
    System.out.println("listening on 127.0.0.1:" + port);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
