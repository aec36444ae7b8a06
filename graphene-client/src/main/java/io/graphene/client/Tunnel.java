package io.graphene.client;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.DatagramTunnel;
import io.graphene.client.internal.TunnelRuntime;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.netty.Address;
import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * The client's end of a tunnel. It listens for plain TCP, and carries each connection as a stream
 * to an instance, which passes it on to its target. It does not keep the JVM alive.
 */
public interface Tunnel extends AutoCloseable {
  /** The method of a tunnel's streams. A Java client may open one without a tunnel. */
  String METHOD = "tunnel";

  /** The method of a tunnel's flows of datagrams. */
  String DATAGRAM_METHOD = "tunnel.udp";

  /** Starts building a tunnel over a client, which the caller closes after the tunnel. */
  static Builder builder(GrapheneClient client) {
    return new Builder(client);
  }

  /** Returns the address that it listens on. */
  InetSocketAddress address();

  /** Returns the port that it listens on. */
  default int port() {
    return address().getPort();
  }

  /** Returns how many connections it is carrying. */
  int connections();

  /** Stops listening, waits for its connections to end, and resets any left after {@code grace}. */
  void shutdown(Duration grace);

  /** Shuts down with 30 seconds of grace. */
  @Override
  default void close() {
    shutdown(Duration.ofSeconds(30));
  }

  /** Builds a tunnel. */
  final class Builder {
    private final GrapheneClient client;
    private Address address = new Address("127.0.0.1", 0);
    private boolean remote;
    private boolean datagrams;

    private Builder(GrapheneClient client) {
      this.client = requireNonNull(client);
    }

    /**
     * Sets the {@code HOST:PORT} to listen on. The default is a free port on loopback.
     *
     * @throws IllegalArgumentException if it is not in that form
     */
    public Builder listen(String address) {
      this.address = Address.parse(address);
      return this;
    }

    /** Listens for plain UDP in place of TCP, and carries each sender's datagrams as a flow. */
    public Builder datagrams() {
      this.datagrams = true;
      return this;
    }

    /** Lets it listen beyond loopback. Whoever can connect then calls as the client's identity. */
    public Builder allowRemote() {
      this.remote = true;
      return this;
    }

    /**
     * Starts listening.
     *
     * @throws GrapheneException if it cannot, or if the address is not loopback and must be
     */
    public Tunnel start() {
      Waiting.checkMayWait("start the tunnel from another thread");
      return datagrams
          ? new DatagramTunnel((ClientRuntime) client, address, remote)
          : new TunnelRuntime((ClientRuntime) client, address, remote);
    }
  }
}
