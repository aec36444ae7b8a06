package io.graphene.benchmarks.fanout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;

/** The other process: one Graphene instance and one TLS server, which stand for all n. */
public final class Instances {

  private Instances() {}

  /** Writes the keys that both processes read into a folder. */
  static void makeKeys(Path folder) throws IOException, GeneralSecurityException {
    Ends.makeKeys(folder);
    Pki.generate().writeTo(folder);
  }

  /** Starts the TLS peer, with the keys that both processes share. */
  static EchoServer tls(Path folder) {
    System.setProperty(Pki.FOLDER, folder.toString());
    return Peer.JDK_TLS13.start(Workload.FIRST);
  }

  /** Takes the folder of keys, prints both ports, and serves until standard input ends. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    GrapheneServer server =
        Ends.load(folder, Suite.DEFAULT)
            .server()
            .suite(Suite.PAPER)
            .permitUnsigned()
            .handleAsync("echo", request -> completedFuture(Response.of(request.body())))
            .start();
    System.out.println("ports " + server.port() + " " + tls(folder).address().getPort() + " ready");
    var _ = System.in.readAllBytes();
    System.exit(0);
  }
}
