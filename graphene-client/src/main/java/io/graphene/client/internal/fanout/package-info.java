/** Fan-out: one PUB keys many instances, and each gets its own task. Nothing here is API. */
@NullMarked
package io.graphene.client.internal.fanout;

import org.jspecify.annotations.NullMarked;
