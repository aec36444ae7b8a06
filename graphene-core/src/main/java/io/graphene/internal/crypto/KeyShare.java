package io.graphene.internal.crypto;

import io.graphene.GrapheneException;
import io.graphene.Reason;

/** One side's half of a key exchange. */
public interface KeyShare extends AutoCloseable {
  /** Returns the public value to send. */
  byte[] publicValue();

  /**
   * Returns the secret shared with the peer that sent this value.
   *
   * @throws GrapheneException with {@link Reason#MALFORMED} if the value is not valid
   */
  Secret agree(byte[] peerValue);

  /** Erases the private half, as far as its library allows. */
  @Override
  void close();
}
