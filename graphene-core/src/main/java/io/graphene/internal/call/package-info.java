/** The values behind requests and responses. */
@NullMarked
package io.graphene.internal.call;

import org.jspecify.annotations.NullMarked;
