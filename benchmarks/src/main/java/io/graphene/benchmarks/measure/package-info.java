/** Times calls with JMH, and counts their bytes and the server's memory. */
@NullMarked
package io.graphene.benchmarks.measure;

import org.jspecify.annotations.NullMarked;
