package io.graphene.internal.session;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What one of a session's connections over datagrams leaves for the next.
 *
 * @param validated the last address at which the peer proved that it receives
 * @param roundTrip in nanoseconds
 * @param release frees, from any thread, what the ended connection still keeps for resending
 */
public record LastPath(@Nullable InetSocketAddress validated, long roundTrip, Runnable release) {}
