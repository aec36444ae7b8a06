/** The command line of the call benchmarks. See docs/benchmarks.md. */
@NullMarked
package io.graphene.benchmarks;

import org.jspecify.annotations.NullMarked;
