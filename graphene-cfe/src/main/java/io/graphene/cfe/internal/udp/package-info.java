/** The front end's relay for UDP. */
@NullMarked
package io.graphene.cfe.internal.udp;

import org.jspecify.annotations.NullMarked;
