package io.graphene.internal.datagram;

import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;

/** An address of the peer's, and how much may be sent there. */
final class Path {
  private static final int AMPLIFICATION = 3;

  final InetSocketAddress address;
  private boolean validated;
  private long allowance;

  Path(InetSocketAddress address) {
    this.address = address;
  }

  /** Returns the path to an address that this side chose. */
  static Path validated(InetSocketAddress address) {
    Path path = new Path(address);
    path.validate();
    return path;
  }

  boolean isValidated() {
    return validated;
  }

  /** Says that the peer has shown that it receives here. */
  void validate() {
    validated = true;
  }

  void received(int size) {
    allowance += (long) AMPLIFICATION * size;
  }

  /** Returns the size of the largest datagram that may go now. */
  int room() {
    return validated ? Packet.MAX : (int) Math.min(Packet.MAX, allowance);
  }

  /** Sends a datagram if there is room for it, and returns whether there was. */
  boolean send(Port port, Slice datagram) {
    if (datagram.length() > room()) {
      return false;
    }
    allowance -= datagram.length();
    port.send(datagram, address);
    return true;
  }
}
