package io.graphene.benchmarks.suites;

import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.peers.Peer;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;

/** Measures the diverse suites, each table in a JVM of its own. */
public final class Main {
  private static final List<String> PARTS = List.of("handshakes", "sends", "tunnels");

  private Main() {}

  /** Prints every table or, given the name of one, measures it in this JVM. */
  public static void main(String[] arguments)
      throws IOException, GeneralSecurityException, InterruptedException {
    if (arguments.length == 0) {
      System.out.println(Machine.describe());
      for (String part : PARTS) {
        try (Child child = Child.java(Peer.JDK_TLS13.jvmOptions(), Main.class, part)) {
          System.out.print("\n" + child.awaitSuccess(Duration.ofMinutes(5)));
        }
      }
      return;
    }
    switch (arguments[0]) {
      case "handshakes" ->
          System.out.print("A full handshake and one call:\n\n" + FirstCalls.measure());
      case "sends" -> System.out.print("Sending 50 MB:\n\n" + Sends.measure());
      case "tunnels" -> System.out.print("Tunnels:\n\n" + Tunnels.measure());
      default -> {
        System.err.println("usage: bin/benchmark suites [" + String.join(" | ", PARTS) + "]");
        System.exit(2);
      }
    }
  }
}
