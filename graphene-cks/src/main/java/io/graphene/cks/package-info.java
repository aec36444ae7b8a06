/** The central key server: starting it, and the operator's work on its folder. */
@NullMarked
package io.graphene.cks;

import org.jspecify.annotations.NullMarked;
