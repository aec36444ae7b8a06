/** Signed statements about messages, and receipts made from them. */
@NullMarked
package io.graphene.internal.receipt;

import org.jspecify.annotations.NullMarked;
