/** Graphene over UDP, beside DTLS, QUIC and its own TCP. */
@NullMarked
package io.graphene.benchmarks.udp;

import org.jspecify.annotations.NullMarked;
