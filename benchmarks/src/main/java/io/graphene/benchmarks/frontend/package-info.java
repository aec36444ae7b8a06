/** What the front end adds to a call, beside HAProxy in TCP mode. */
@NullMarked
package io.graphene.benchmarks.frontend;

import org.jspecify.annotations.NullMarked;
