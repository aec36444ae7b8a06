/** The key server's start-up, lookups and revocations, as its fleet grows. */
@NullMarked
package io.graphene.benchmarks.keyserver;

import org.jspecify.annotations.NullMarked;
