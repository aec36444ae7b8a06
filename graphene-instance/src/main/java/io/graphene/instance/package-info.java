/** The cloud instance: {@link io.graphene.instance.GrapheneServer}. */
@NullMarked
package io.graphene.instance;

import org.jspecify.annotations.NullMarked;
