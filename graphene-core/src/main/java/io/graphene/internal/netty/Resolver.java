package io.graphene.internal.netty;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Looks host names up. It may block, so it is never called on an event loop. */
public interface Resolver {
  /** The JVM's own, with its cache. */
  Resolver SYSTEM = host -> List.of(InetAddress.getAllByName(host));

  /** Returns at least one address. */
  List<InetAddress> resolve(String host) throws UnknownHostException;
}
