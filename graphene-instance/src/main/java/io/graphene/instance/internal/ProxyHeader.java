package io.graphene.instance.internal;

import static io.netty.handler.codec.haproxy.HAProxyProtocolVersion.V2;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.Peer;
import io.graphene.internal.netty.Address;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageEncoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import io.netty.handler.codec.haproxy.HAProxyTLV;
import java.net.InetSocketAddress;
import java.util.List;

/** Writes the PROXY protocol header that tells a target who is calling. */
final class ProxyHeader {
  // From the range that the protocol leaves to applications.
  private static final byte NAME = (byte) 0xE0;
  private static final byte KEY_ID = (byte) 0xE1;

  private ProxyHeader() {}

  /** Announces a caller, whose connection to the instance came from {@code source}. */
  static ChannelFuture announce(Channel target, Peer caller, Address source) {
    Address destination = Address.of((InetSocketAddress) target.remoteAddress());
    boolean six = source.host().contains(":");
    // A header holds two addresses of one family.
    String any = six ? "::" : "0.0.0.0";
    return send(
        target,
        new HAProxyMessage(
            V2,
            HAProxyCommand.PROXY,
            six ? HAProxyProxiedProtocol.TCP6 : HAProxyProxiedProtocol.TCP4,
            source.host(),
            destination.host().contains(":") == six ? destination.host() : any,
            source.port(),
            destination.port(),
            List.of(field(NAME, caller.name()), field(KEY_ID, caller.keyId()))));
  }

  /** Says that the connection is the instance's own health check. */
  static ChannelFuture announceCheck(Channel target) {
    return send(
        target,
        new HAProxyMessage(
            V2, HAProxyCommand.LOCAL, HAProxyProxiedProtocol.UNKNOWN, null, null, 0, 0));
  }

  private static HAProxyTLV field(byte type, String text) {
    return new HAProxyTLV(type, Unpooled.wrappedBuffer(text.getBytes(UTF_8)));
  }

  private static ChannelFuture send(Channel target, HAProxyMessage header) {
    target.pipeline().addLast(HAProxyMessageEncoder.INSTANCE);
    ChannelFuture written = target.writeAndFlush(header);
    target.pipeline().remove(HAProxyMessageEncoder.INSTANCE);
    return written;
  }
}
