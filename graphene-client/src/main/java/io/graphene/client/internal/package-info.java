/** The client's implementation. Nothing here is API. */
@NullMarked
package io.graphene.client.internal;

import org.jspecify.annotations.NullMarked;
