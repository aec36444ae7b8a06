/** The command {@code fan-out}. */
@NullMarked
package io.graphene.cli.fanout;

import org.jspecify.annotations.NullMarked;
