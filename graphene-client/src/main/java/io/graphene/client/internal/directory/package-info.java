/**
 * A peer's side of the key server: lookups, the feed of revocations, enrolment and administration.
 */
@NullMarked
package io.graphene.client.internal.directory;

import org.jspecify.annotations.NullMarked;
