/** Graphene and its peers, each as an echo server and a client behind one interface. */
@NullMarked
package io.graphene.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
