/** Logging that a peer can neither flood nor forge. */
@NullMarked
package io.graphene.internal.log;

import org.jspecify.annotations.NullMarked;
