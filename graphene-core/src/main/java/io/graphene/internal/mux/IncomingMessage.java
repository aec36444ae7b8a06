package io.graphene.internal.mux;

import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.SignedReceipt;
import org.jspecify.annotations.Nullable;

/** A request or response whose head has arrived. */
public interface IncomingMessage {
  /** Returns what the peer must have signed. */
  Content content(BodyDigest digest);

  /** Takes the whole body, with its verified receipt if the session is signed. */
  void deliver(byte[] body, @Nullable SignedReceipt receipt);
}
