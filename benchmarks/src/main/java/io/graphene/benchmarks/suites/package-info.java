/** What the diverse suites cost: beside plain TLS, and beside TLS tunnels nested by hand. */
@NullMarked
package io.graphene.benchmarks.suites;

import org.jspecify.annotations.NullMarked;
