/** Turns saved results into tables, charts and verdicts. */
@NullMarked
package io.graphene.benchmarks.report;

import org.jspecify.annotations.NullMarked;
