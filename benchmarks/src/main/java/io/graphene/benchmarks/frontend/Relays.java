package io.graphene.benchmarks.frontend;

import io.graphene.benchmarks.harness.Child;
import io.graphene.cfe.FrontEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Starts the two relays, each as a process with one thread for its traffic. */
public final class Relays {
  private Relays() {}

  /** Runs a front end before the instance at an address, until the process is ended. */
  public static void main(String[] arguments) {
    FrontEnd frontEnd =
        FrontEnd.builder().listen("127.0.0.1:0").instances(arguments[0]).ioThreads(1).start();
    System.out.println("listening on 127.0.0.1:" + frontEnd.port());
  }

  static Child frontEnd(int instancePort) throws IOException {
    return Child.java(Relays.class, "127.0.0.1:" + instancePort);
  }

  static Child haproxy(int port, int instancePort) throws IOException {
    Path config = Files.createTempFile("graphene-haproxy", ".cfg");
    config.toFile().deleteOnExit();
    // The two "smart" options save packets on each new connection; splicing saves copies in bulk.
    String text =
        """
        global
          nbthread 1
          maxconn 400
          tune.bufsize 262144
        listen graphene
          mode tcp
          bind 127.0.0.1:%d
          option tcp-smart-accept
          option tcp-smart-connect
          option splice-auto
          timeout connect 3s
          timeout client 60s
          timeout server 60s
          server instance 127.0.0.1:%d check inter 1s
        """
            .formatted(port, instancePort);
    Files.writeString(config, text);
    return Child.program("haproxy", "-db", "-q", "-f", config.toString());
  }

  /** Returns HAProxy's version, such as 2.6.12. */
  static String haproxyVersion() throws IOException, InterruptedException {
    try (Child child = Child.program("haproxy", "-v")) {
      return child
          .awaitSuccess(Duration.ofSeconds(10))
          .replaceFirst("(?s).*?version ([\\d.]+).*", "$1");
    }
  }
}
