/** Which instances there are, how they are, and who gets a connection. It knows no transport. */
@NullMarked
package io.graphene.cfe.internal.pool;

import org.jspecify.annotations.NullMarked;
