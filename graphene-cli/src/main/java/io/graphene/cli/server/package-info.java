/** The commands that run an instance, a front end or the near end of a tunnel. */
@NullMarked
package io.graphene.cli.server;

import org.jspecify.annotations.NullMarked;
