/** The adapter that drives the engine from Netty channels. */
@NullMarked
package io.graphene.internal.netty;

import org.jspecify.annotations.NullMarked;
