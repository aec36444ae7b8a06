/** The relay and its probes, over TCP. */
@NullMarked
package io.graphene.cfe.internal.tcp;

import org.jspecify.annotations.NullMarked;
