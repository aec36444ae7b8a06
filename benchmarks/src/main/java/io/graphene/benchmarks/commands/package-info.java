/** Times each command in a new JVM. */
@NullMarked
package io.graphene.benchmarks.commands;

import org.jspecify.annotations.NullMarked;
