package io.graphene.instance.internal;

import io.graphene.instance.TunnelTarget;
import io.graphene.internal.netty.Address;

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
}
