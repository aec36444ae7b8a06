package io.graphene.cli.tunnel;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;

/** The two commands of a tunnel, running, with pinned keys in a folder. */
final class Ends implements AutoCloseable {
  final Running instance;
  final Running tunnel;

  /** The string for a socket factory that leads to the instance. */
  final String socketSettings;

  /** Leads to a loopback port. Given JVM flags, each end is a process of its own. */
  Ends(Path folder, int target, String... jvmFlags) {
    PinnedMembers members = new PinnedMembers(folder);
    instance = start(members.instance("--target", "127.0.0.1:" + target), jvmFlags);
    tunnel =
        start(members.client("tunnel", instance.address(), "--listen", "127.0.0.1:0"), jvmFlags);
    socketSettings =
        "prod/orders@%s;identity=%s;pinned=%s"
            .formatted(instance.address(), folder.resolve("checkout"), members.pins());
  }

  Socket connect() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), tunnel.port());
  }

  @Override
  public void close() {
    tunnel.close();
    instance.close();
  }

  private static Running start(Cli command, String... jvmFlags) {
    Cli quick = command.with("--grace", "0");
    return (jvmFlags.length == 0 ? quick : quick.child(jvmFlags)).start();
  }
}
