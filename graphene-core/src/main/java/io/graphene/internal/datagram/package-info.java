/** The record layer over datagrams. Like the engine, it has no sockets, threads or clock. */
@NullMarked
package io.graphene.internal.datagram;

import org.jspecify.annotations.NullMarked;
