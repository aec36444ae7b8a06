/** Reading and writing the small files that hold keys and trust. */
@NullMarked
package io.graphene.internal.files;

import org.jspecify.annotations.NullMarked;
