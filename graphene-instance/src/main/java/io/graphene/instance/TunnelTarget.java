package io.graphene.instance;

import io.graphene.instance.internal.Forwarding;
import io.graphene.internal.netty.Address;

/** The plain service to which an instance passes what its tunnels carry. It is immutable. */
public interface TunnelTarget {
  /**
   * Returns the target at {@code HOST:PORT}, which must be on loopback.
   *
   * @throws IllegalArgumentException if it is not in that form
   */
  static TunnelTarget of(String address) {
    return new Forwarding(Address.parse(address), false, false);
  }

  /**
   * Returns a copy whose connections start with a PROXY protocol version 2 header. Its field 0xE0
   * holds the caller's name, and 0xE1 the caller's key id in hex.
   */
  TunnelTarget proxyProtocol();

  /** Returns a copy that may be beyond loopback, although the bytes travel there unencrypted. */
  TunnelTarget allowRemote();
}
