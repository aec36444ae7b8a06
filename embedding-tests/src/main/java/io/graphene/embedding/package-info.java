/** An application that embeds Graphene, for the tests to package and run. */
@NullMarked
package io.graphene.embedding;

import org.jspecify.annotations.NullMarked;
