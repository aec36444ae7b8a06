/** Sessions, their ratchet, and the keys of their connections. */
@NullMarked
package io.graphene.internal.session;

import org.jspecify.annotations.NullMarked;
