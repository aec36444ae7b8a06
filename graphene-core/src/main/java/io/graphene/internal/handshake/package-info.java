/** PUB and ACK: from two root keys to one session. */
@NullMarked
package io.graphene.internal.handshake;

import org.jspecify.annotations.NullMarked;
