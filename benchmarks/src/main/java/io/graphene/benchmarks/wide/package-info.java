/** Times every interface at odd sizes, with few and many callers. */
@NullMarked
package io.graphene.benchmarks.wide;

import org.jspecify.annotations.NullMarked;
