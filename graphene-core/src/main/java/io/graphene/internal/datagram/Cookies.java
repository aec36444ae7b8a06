package io.graphene.internal.datagram;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.net.InetSocketAddress;
import java.security.MessageDigest;

/** Tokens by which a client shows that it receives at its address. They need no state. */
final class Cookies {
  private static final long PERIOD = SECONDS.toNanos(15);

  private final Secret key = new Secret(Secret.randomBytes(32));

  Slice issue(InetSocketAddress address, long id, long now) {
    Writer input =
        Writer.labelled("graphene cookie")
            .bytes(address.getAddress().getAddress())
            .number(address.getPort())
            .u64(id)
            .u64(now / PERIOD);
    return Slice.of(Hash.BLAKE2B.prf(key, input).expose()).part(0, Packet.COOKIE_SIZE);
  }

  /** Returns whether a datagram has a cookie from this period or the last. */
  boolean accepts(Packet packet, InetSocketAddress from, long now) {
    Slice cookie = packet.cookie();
    return cookie != null
        && (MessageDigest.isEqual(cookie.copy(), issue(from, packet.id(), now).copy())
            || MessageDigest.isEqual(cookie.copy(), issue(from, packet.id(), now - PERIOD).copy()));
  }
}
