/** The entry points of the runnable jars, and the list of commands. */
@NullMarked
package io.graphene.cli;

import org.jspecify.annotations.NullMarked;
