/** Small, hard-to-misuse wrappers over the crypto providers. */
@NullMarked
package io.graphene.internal.crypto;

import org.jspecify.annotations.NullMarked;
