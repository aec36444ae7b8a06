/** The client: {@link io.graphene.client.GrapheneClient}. */
@NullMarked
package io.graphene.client;

import org.jspecify.annotations.NullMarked;
