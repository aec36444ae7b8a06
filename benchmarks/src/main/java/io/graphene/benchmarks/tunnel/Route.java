package io.graphene.benchmarks.tunnel;

import io.graphene.benchmarks.harness.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A way to the target: the port to connect to, and the processes in between. */
record Route(String name, int port, List<Child> ends) implements AutoCloseable {
  static Route direct(int target) {
    return new Route("No tunnel", target, List.of());
  }

  static Route graphene(Path folder, int target) throws IOException {
    Child server = End.start(folder, false, target);
    Child client = End.start(folder, true, server.awaitListening());
    return new Route("Graphene", client.awaitListening(), List.of(client, server));
  }

  /** Starts stunnel with the folder's certificates. It logs there, at the given level. */
  static Route stunnel(Path folder, int target, String logLevel) throws IOException {
    int middle = Child.freePort();
    Child server = stunnelEnd(folder, "server", middle, target, logLevel);
    int front = Child.freePort();
    Child client = stunnelEnd(folder, "client", front, middle, logLevel);
    return new Route("stunnel", front, List.of(client, server));
  }

  /** Returns the CPU time that its processes have used. */
  Duration cpuTime() {
    return ends.stream().map(Child::cpuTime).reduce(Duration.ZERO, Duration::plus);
  }

  @Override
  public void close() {
    ends.forEach(Child::close);
  }

  private static Child stunnelEnd(Path folder, String role, int from, int to, String logLevel)
      throws IOException {
    String isClient = role.equals("client") ? "yes" : "no";
    Path settings = folder.resolve(role + ".conf");
    String text =
        """
        foreground = quiet
        syslog = no
        debug = %1$s
        output = %2$s/%3$s.log
        [tunnel]
        client = %4$s
        accept = 127.0.0.1:%5$d
        connect = 127.0.0.1:%6$d
        cert = %2$s/%3$s.crt
        key = %2$s/%3$s.key
        CAfile = %2$s/ca.crt
        verifyChain = yes
        checkHost = localhost
        sslVersionMin = TLSv1.3
        ciphersuites = TLS_AES_128_GCM_SHA256
        curves = X25519:P-256
        sessionResume = yes
        socket = l:TCP_NODELAY=1
        socket = r:TCP_NODELAY=1
        """
            .formatted(logLevel, folder, role, isClient, from, to);
    Files.writeString(settings, text);
    Child end = Child.program("stunnel4", settings.toString());
    end.awaitPort(from);
    return end;
  }
}
