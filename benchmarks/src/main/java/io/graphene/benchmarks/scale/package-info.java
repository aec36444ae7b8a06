/** Measures one instance that holds very many sessions and connections. */
@NullMarked
package io.graphene.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
