/** Calls and streams sharing one connection: what goes into each record, and what comes out. */
@NullMarked
package io.graphene.internal.mux;

import org.jspecify.annotations.NullMarked;
