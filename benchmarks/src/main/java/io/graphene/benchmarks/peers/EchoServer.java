package io.graphene.benchmarks.peers;

import java.net.InetSocketAddress;

/** A server on loopback, with one event loop, that answers each call with its body. */
public interface EchoServer extends AutoCloseable {
  /** The address on which every server listens. */
  String HOST = "127.0.0.1";

  InetSocketAddress address();

  /** Returns a client with no session yet, which dials this server or a relay to it. */
  EchoClient newClient(InetSocketAddress address);

  /** Returns the handshakes so far, as the server saw them. */
  Handshakes handshakes();

  @Override
  void close();
}
