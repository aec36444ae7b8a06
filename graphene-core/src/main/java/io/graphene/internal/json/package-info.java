/** JSON, as files and the key server's calls use it. */
@NullMarked
package io.graphene.internal.json;

import org.jspecify.annotations.NullMarked;
