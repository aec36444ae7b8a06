package io.graphene.benchmarks.tunnel;

import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.client.Tunnel;
import io.graphene.instance.TunnelTarget;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Either end of a Graphene tunnel as a process, with default settings. */
public final class End {
  private static final String SERVER = "server";
  private static final String CLIENT = "client";

  private End() {}

  /** Starts an end that passes connections on to a loopback port. */
  static Child start(Path folder, boolean client, int port) throws IOException {
    return Child.java(
        End.class, folder.toString(), client ? CLIENT : SERVER, Integer.toString(port));
  }

  /** Takes the folder, the role and the next port, and runs until its input ends. */
  public static void main(String[] args) throws IOException {
    Ends ends = Ends.load(Path.of(args[0]), Suite.DEFAULT);
    int next = Integer.parseInt(args[2]);
    int port =
        args[1].equals(CLIENT)
            ? Tunnel.builder(ends.client(next).build()).start().port()
            : ends.server().tunnel(TunnelTarget.of("127.0.0.1:" + next)).start().port();
    System.out.println("listening on 127.0.0.1:" + port);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
