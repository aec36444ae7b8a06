/** The key server's database, and the rules for changing it. */
@NullMarked
package io.graphene.cks.internal.store;

import org.jspecify.annotations.NullMarked;
