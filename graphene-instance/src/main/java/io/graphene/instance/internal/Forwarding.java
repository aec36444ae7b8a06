package io.graphene.instance.internal;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.instance.TunnelTarget;
import io.graphene.internal.netty.Address;
import java.net.InetSocketAddress;

/** A {@link TunnelTarget}. */
public record Forwarding(Address address, boolean sendsHeader, boolean mayBeRemote)
    implements TunnelTarget {
  @Override
  public TunnelTarget proxyProtocol() {
    return new Forwarding(address, true, mayBeRemote);
  }

  @Override
  public TunnelTarget allowRemote() {
    return new Forwarding(address, sendsHeader, true);
  }

  /** Returns what the host resolved to, unless that is beyond loopback and must not be. */
  InetSocketAddress checkPlace(InetSocketAddress found) {
    if (!mayBeRemote && !found.getAddress().isLoopbackAddress()) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "bytes would travel unencrypted to the target "
              + address
              + "; use one on 127.0.0.1, or permit that with"
              + " --allow-remote-target (allowRemote() in Java)");
    }
    return found;
  }
}
