/**
 * The central key server: starting it, and the operator's work on its folder. It is run from the
 * command line, and these types are not API.
 */
@NullMarked
package io.graphene.cks;

import org.jspecify.annotations.NullMarked;
