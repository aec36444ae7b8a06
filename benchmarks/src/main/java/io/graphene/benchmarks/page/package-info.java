/** Puts a benchmark's output into docs/benchmarks.md. */
@NullMarked
package io.graphene.benchmarks.page;

import org.jspecify.annotations.NullMarked;
