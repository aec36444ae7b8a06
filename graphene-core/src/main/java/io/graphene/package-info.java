/** The types that clients and instances share: identities, calls, suites, receipts and errors. */
@NullMarked
package io.graphene;

import org.jspecify.annotations.NullMarked;
