/** What every command shares: its streams, its options, its reports and its errors. */
@NullMarked
package io.graphene.cli.command;

import org.jspecify.annotations.NullMarked;
