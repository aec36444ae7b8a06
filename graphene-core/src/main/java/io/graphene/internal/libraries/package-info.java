/** What Graphene needs of the libraries that it shares with an application. */
@NullMarked
package io.graphene.internal.libraries;

import org.jspecify.annotations.NullMarked;
