package io.graphene.internal.receipt;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.handshake.SignedDelegation;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;

/** One direction of one session: what all of its statements have in common. */
record Origin(SignedDelegation signer, KeyId recipient, SuiteSpec suite, byte[] handshakeHash) {
  boolean isResponse() {
    return signer.delegation().byInstance();
  }

  /** Returns the hash that stands for this origin in a layer's statements. */
  byte[] context(int layer) {
    Hash hash = suite.layers().get(layer).hash();
    Writer input =
        Writer.labelled("graphene context").bytes(hash.shortDigest(Slice.of(signer.signedPart())));
    KeyId.write(input, signer.record().id());
    KeyId.write(input, recipient);
    return hash.shortDigest(
        input.bytes(suite.encode()).bytes(handshakeHash).flag(isResponse()).view());
  }

  /** Returns what a temporary key signs for a batch. */
  static byte[] signedPart(int size, byte[] root) {
    return Writer.labelled("graphene batch").number(size).bytes(root).toArray();
  }

  /** Checks a batch's signature. Receivers and offline verifiers both come here. */
  void checkBatch(int layer, long time, int size, byte[] root, byte[] signature) {
    Delegation delegation = signer.delegation();
    if (time < delegation.time() || time - delegation.time() > delegation.validity()) {
      throw untrue("was signed outside its key's validity");
    }
    if (size > Frame.Sign.MAX_BATCH
        || !delegation.temporaryKeys().get(layer).verifies(signedPart(size, root), signature)) {
      throw untrue("is not what " + signer.record().peer() + " signed");
    }
  }

  static GrapheneException untrue(String how) {
    return new GrapheneException(Reason.BAD_SIGNATURE, "the message " + how);
  }
}
