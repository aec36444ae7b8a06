/** Measures a fan-out's controller beside one-on-one handshakes and TLS. */
@NullMarked
package io.graphene.benchmarks.fanout;

import org.jspecify.annotations.NullMarked;
