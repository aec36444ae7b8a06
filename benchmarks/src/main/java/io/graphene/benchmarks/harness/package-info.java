/** What every benchmark shares: tables, the machine's description, child processes and a PKI. */
@NullMarked
package io.graphene.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
