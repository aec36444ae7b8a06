/** The instance's implementation. Nothing here is API. */
@NullMarked
package io.graphene.instance.internal;

import org.jspecify.annotations.NullMarked;
