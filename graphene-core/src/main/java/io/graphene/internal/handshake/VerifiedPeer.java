package io.graphene.internal.handshake;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.KeyRecord;
import java.time.Duration;

/** Evidence that the other side of a handshake holds its root keys. Only verifying makes one. */
public final class VerifiedPeer {
  private final SignedDelegation proof;

  private VerifiedPeer(SignedDelegation proof) {
    this.proof = proof;
  }

  /** Checks every field of a peer's delegation. Its record must come from the directory. */
  static VerifiedPeer verify(
      SignedDelegation proof, Delegation own, SuiteSpec suite, boolean signedCalls, long now) {
    proof.verify(suite, signedCalls);
    Delegation theirs = proof.delegation();
    if (theirs.byInstance() == own.byInstance() || theirs.validity() != Delegation.VALIDITY) {
      throw SignedDelegation.untrue("has the wrong side or validity");
    }
    if (!theirs.peerName().equals(own.signerName())
        || !theirs.signerName().equals(own.peerName())) {
      Delegation client = own.byInstance() ? theirs : own;
      Delegation instance = own.byInstance() ? own : theirs;
      throw new GrapheneException(
          Reason.WRONG_SERVER,
          "%s asked for %s, but %s answered %s"
              .formatted(
                  client.signerName(),
                  client.peerName(),
                  instance.signerName(),
                  instance.peerName()));
    }
    Duration skew = Duration.ofMillis(theirs.time() - now);
    if (skew.abs().compareTo(Delegation.MAX_SKEW) > 0) {
      throw new GrapheneException(
          Reason.CLOCK_SKEW,
          "the clock of %s is %d s %s that of %s, and the limit is %d s; synchronise both clocks"
              .formatted(
                  theirs.signerName(),
                  skew.abs().plusMillis(500).toSeconds(),
                  skew.isNegative() ? "behind" : "ahead of",
                  own.signerName(),
                  Delegation.MAX_SKEW.toSeconds()));
    }
    return new VerifiedPeer(proof);
  }

  /** Returns the delegation that was verified. */
  public SignedDelegation proof() {
    return proof;
  }

  /** Returns the peer's key record. */
  public KeyRecord record() {
    return proof.record();
  }
}
