/** Streams as Netty channels: {@link io.graphene.netty.GrapheneChannel}. */
@NullMarked
package io.graphene.netty;

import org.jspecify.annotations.NullMarked;
