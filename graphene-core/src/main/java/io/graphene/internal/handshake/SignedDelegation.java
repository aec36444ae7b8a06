package io.graphene.internal.handshake;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Writer;
import java.util.List;

/**
 * A delegation with all that it takes to check it.
 *
 * @param binding each layer's hash of the handshake so far and of the signer's other fields
 */
public record SignedDelegation(
    KeyRecord record, Delegation delegation, byte[] binding, List<byte[]> signatures) {

  static SignedDelegation sign(Credentials signer, Delegation delegation, byte[] binding) {
    SignedDelegation unsigned =
        new SignedDelegation(signer.record(), delegation, binding, List.of());
    return new SignedDelegation(
        signer.record(),
        delegation,
        binding,
        Signatures.sign(signer.keys(), unsigned.signedPart()));
  }

  /** Returns what the root keys sign. */
  public byte[] signedPart() {
    return delegation.write(Writer.labelled("graphene delegation")).bytes(binding).toArray();
  }

  /**
   * Checks what both a peer and an offline verifier can check: that the record's holder made this
   * delegation, and that its root keys and temporary keys suit the suite.
   *
   * @throws GrapheneException with {@link Reason#BAD_SIGNATURE} or {@link Reason#UNSUPPORTED_SUITE}
   *     if not
   */
  public void verify(SuiteSpec suite, boolean signedCalls) {
    if (!Signatures.verify(record.keys(), signedPart(), signatures)) {
      throw untrue("is not signed by key " + delegation.signerKey());
    }
    if (!delegation.signerKey().equals(record.id())
        || !delegation.signerName().equals(record.name())) {
      throw untrue("names someone other than its signer, " + record.peer());
    }
    suite.checkRootKeys(record.name(), record.keys());
    List<Suite.Signing> expected =
        signedCalls ? suite.layers().stream().map(SuiteSpec.Layer::signing).toList() : List.of();
    if (!delegation.temporaryKeys().stream()
        .map(VerifyingKey::algorithm)
        .toList()
        .equals(expected)) {
      throw untrue("has temporary keys that do not suit " + suite);
    }
  }

  static GrapheneException untrue(String how) {
    return new GrapheneException(Reason.BAD_SIGNATURE, "the delegation " + how);
  }
}
