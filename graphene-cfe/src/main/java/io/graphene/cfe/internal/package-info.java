/** Joins the pool of instances to the relay. Not part of the API. */
@NullMarked
package io.graphene.cfe.internal;

import org.jspecify.annotations.NullMarked;
