package io.graphene.benchmarks.peers;

import io.graphene.Suite;
import java.util.List;
import java.util.Locale;

/** Everything that is measured, in the order of the tables. */
public enum Peer {
  PLAINTEXT("Plaintext"),
  JDK_TLS13("JDK TLS 1.3"),
  JDK_TLS12("JDK TLS 1.2"),
  BORINGSSL_HYBRID("BoringSSL, hybrid"),
  BORINGSSL_X25519("BoringSSL, X25519"),
  BORINGSSL_SIGNED("BoringSSL plus Ed25519"),
  GRPC("gRPC over BoringSSL"),
  GRAPHENE("Graphene, signed"),
  GRAPHENE_UNSIGNED("Graphene, unsigned"),
  GRAPHENE_PAPER("Graphene, paper suite");

  private final String title;

  Peer(String title) {
    this.title = title;
  }

  /** Returns its name in tables and charts. */
  public String title() {
    return title;
  }

  public boolean isGraphene() {
    return this == GRAPHENE || this == GRAPHENE_UNSIGNED || this == GRAPHENE_PAPER;
  }

  /** Returns whether a workload means anything for this peer. */
  public boolean supports(Workload workload) {
    return switch (this) {
      case GRAPHENE, GRAPHENE_UNSIGNED, GRAPHENE_PAPER -> true;
      case PLAINTEXT -> !workload.blocks() && workload != Workload.FIRST;
      case BORINGSSL_SIGNED, GRPC -> !workload.blocks() && workload.keepsConnection();
      default -> !workload.blocks();
    };
  }

  /** Returns the options that its JVM needs. */
  public List<String> jvmOptions() {
    // Left alone, the JDK's client also makes a P-256 share, which the server then ignores.
    return this == JDK_TLS13 ? List.of("-Djdk.tls.namedGroups=x25519") : List.of();
  }

  /** Starts a server for a workload. */
  public EchoServer start(Workload workload) {
    return switch (this) {
      case PLAINTEXT -> new FramedServer(workload, null, false);
      case JDK_TLS13 -> new FramedServer(workload, Tls.jdk("TLSv1.3"), false);
      case JDK_TLS12 -> new FramedServer(workload, Tls.jdk("TLSv1.2"), false);
      case BORINGSSL_HYBRID -> new FramedServer(workload, Tls.boringSsl(Tls.HYBRID), false);
      case BORINGSSL_X25519 -> new FramedServer(workload, Tls.boringSsl(Tls.X25519), false);
      case BORINGSSL_SIGNED -> new FramedServer(workload, Tls.boringSsl(Tls.X25519), true);
      case GRPC -> new GrpcEcho();
      case GRAPHENE -> new GrapheneEcho(workload, Suite.DEFAULT, true);
      case GRAPHENE_UNSIGNED -> new GrapheneEcho(workload, Suite.DEFAULT, false);
      case GRAPHENE_PAPER -> new GrapheneEcho(workload, Suite.PAPER, true);
    };
  }

  /** Returns its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
