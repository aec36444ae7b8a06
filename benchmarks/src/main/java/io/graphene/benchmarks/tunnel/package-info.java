/** The tunnel beside stunnel: new connections a second, and bulk throughput. */
@NullMarked
package io.graphene.benchmarks.tunnel;

import org.jspecify.annotations.NullMarked;
