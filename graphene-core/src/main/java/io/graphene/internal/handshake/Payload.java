package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/**
 * What Noise seals: one side's fields, its delegation, and root signatures over both.
 *
 * @param fields an encoded {@link Offer} or {@link Acceptance}
 */
record Payload(byte[] fields, Delegation delegation, List<byte[]> signatures) {
  private static final int MAX_SHARES = 4;

  static Payload read(Reader in) {
    return new Payload(
        in.bytes(), Delegation.read(in), in.list(Signatures.MAX_KEYS, Reader::bytes));
  }

  /** Returns the signer's proof, given the transcript up to and including these fields. */
  SignedDelegation boundTo(KeyRecord record, Transcript transcript) {
    return new SignedDelegation(record, delegation, transcript.binding(), signatures);
  }

  Writer write(Writer out) {
    return delegation.write(out.bytes(fields)).list(signatures, Writer::bytes);
  }

  /**
   * The client's fields.
   *
   * @param newcomerKeys the root keys of a caller that has yet to enrol; otherwise none
   */
  record Offer(
      SuiteSpec suite, boolean signed, List<byte[]> shares, List<VerifyingKey> newcomerKeys) {
    static Offer read(Reader in) {
      return new Offer(
          SuiteSpec.decode(in.bytes()),
          in.flag(),
          in.list(MAX_SHARES, Reader::bytes),
          in.list(Signatures.MAX_KEYS, VerifyingKey::read));
    }

    byte[] encode() {
      return new Writer()
          .bytes(suite.encode())
          .flag(signed)
          .list(shares, Writer::bytes)
          .list(newcomerKeys, VerifyingKey::write)
          .toArray();
    }
  }

  /** The instance's fields. */
  record Acceptance(boolean signed, List<byte[]> shares, Terms terms) {
    static Acceptance read(Reader in) {
      return new Acceptance(in.flag(), in.list(MAX_SHARES, Reader::bytes), Terms.read(in));
    }

    byte[] encode() {
      return terms.write(new Writer().flag(signed).list(shares, Writer::bytes)).toArray();
    }
  }
}
