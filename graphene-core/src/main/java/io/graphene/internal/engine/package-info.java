/** The protocol as state machines, with no sockets, threads or clock of their own. */
@NullMarked
package io.graphene.internal.engine;

import org.jspecify.annotations.NullMarked;
