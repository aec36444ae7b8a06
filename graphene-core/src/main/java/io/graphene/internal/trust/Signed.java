package io.graphene.internal.trust;

import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/** Bytes, and one signature over them from each of the key server's root keys. */
record Signed(byte[] content, List<byte[]> signatures) {
  static Signed sign(String label, Writer content, List<SigningKey> keys) {
    byte[] bytes = content.toArray();
    return new Signed(bytes, Signatures.sign(keys, message(label, bytes)));
  }

  static Signed decode(byte[] encoded) {
    return new Reader(encoded)
        .whole(in -> new Signed(in.bytes(), in.list(Signatures.MAX_KEYS, Reader::bytes)));
  }

  byte[] encode() {
    return new Writer().bytes(content).list(signatures, Writer::bytes).toArray();
  }

  boolean isBy(String label, List<VerifyingKey> keys) {
    return Signatures.verify(keys, message(label, content), signatures);
  }

  private static byte[] message(String label, byte[] content) {
    return Writer.labelled(label).bytes(content).toArray();
  }
}
