/** Private keys in the forms that other tools write. */
@NullMarked
package io.graphene.internal.keyfile;

import org.jspecify.annotations.NullMarked;
