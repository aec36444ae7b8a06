/** One running replica: its view of the database, and the calls that it answers. */
@NullMarked
package io.graphene.cks.internal.serve;

import org.jspecify.annotations.NullMarked;
