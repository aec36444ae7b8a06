/** The byte layout of messages and frames. Nothing here holds a key. */
@NullMarked
package io.graphene.internal.wire;

import org.jspecify.annotations.NullMarked;
