/** Names, key records, and the ways in which a peer comes to trust them. */
@NullMarked
package io.graphene.internal.trust;

import org.jspecify.annotations.NullMarked;
