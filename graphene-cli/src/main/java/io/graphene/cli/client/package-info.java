/** The commands that call a service, and the flags that they share. */
@NullMarked
package io.graphene.cli.client;

import org.jspecify.annotations.NullMarked;
