/** The demonstration of the whole system on loopback. */
@NullMarked
package io.graphene.cli.demo;

import org.jspecify.annotations.NullMarked;
