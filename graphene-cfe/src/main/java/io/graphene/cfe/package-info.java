/** The front end: {@link io.graphene.cfe.FrontEnd}. */
@NullMarked
package io.graphene.cfe;

import org.jspecify.annotations.NullMarked;
