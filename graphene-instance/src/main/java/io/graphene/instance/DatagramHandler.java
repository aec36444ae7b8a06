package io.graphene.instance;

import io.graphene.DatagramFlow;

/** Takes unreliable datagrams, on an event loop. It must not block. */
@FunctionalInterface
public interface DatagramHandler {
  /** Takes one datagram of a flow. If it throws, the exception is logged and the flow fails. */
  void receive(DatagramFlow flow, byte[] datagram) throws Exception;
}
