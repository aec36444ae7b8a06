/** The commands for the key server, identities and receipts. */
@NullMarked
package io.graphene.cli.keys;

import org.jspecify.annotations.NullMarked;
