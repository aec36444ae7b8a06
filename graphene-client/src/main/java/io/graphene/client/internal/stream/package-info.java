/** The buffers of a byte stream, and its faces: blocking, socket, channel and tunnel. */
@NullMarked
package io.graphene.client.internal.stream;

import org.jspecify.annotations.NullMarked;
