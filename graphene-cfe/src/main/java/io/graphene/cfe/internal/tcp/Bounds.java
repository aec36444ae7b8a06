package io.graphene.cfe.internal.tcp;

import io.graphene.internal.netty.Transport;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/**
 * What a relay takes on.
 *
 * @param connections the most to relay at once
 * @param pending the most that have no instance yet; past it the oldest gives way
 * @param silence how long a relayed connection may carry nothing
 */
public record Bounds(int connections, int pending, Duration silence) {
  private static final int PENDING = 10_000;

  /** A live client pings every ten seconds, and an instance gives up on one after 45. */
  private static final Duration SILENCE = Duration.ofSeconds(60);

  /** Returns how many UDP flows to keep. Each has a socket, and together they get a third. */
  public static int udpFlows(int wanted) {
    return (int) Math.max(1, Math.min(wanted, Transport.spareSockets() / 3));
  }

  /** Returns the bounds for this many connections, or as many as the process has sockets for. */
  public static Bounds forConnections(int wanted, int udpFlows) {
    // Without sockets left over for probes, no route could be found.
    long sockets = Transport.spareSockets() - udpFlows;

    int pending = (int) Math.min(PENDING, sockets / 3);
    int connections = (int) Math.min(wanted, (sockets - pending) / 2);
    if (connections < wanted) {
      LoggerFactory.getLogger(Bounds.class)
          .info("the limit on open files (ulimit -n) allows {} connections at once", connections);
    }
    return new Bounds(connections, pending, SILENCE);
  }
}
