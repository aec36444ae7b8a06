package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/** The public half of a name's sealing key, which hides callers on their way to its members. */
public record SealingKey(String name, long epoch, byte[] publicValue) {
  private static final String LABEL = "graphene sealing key";

  /**
   * Reads what {@link #sign} wrote.
   *
   * @throws GrapheneException unless the key server signed it for this name
   */
  public static SealingKey verify(byte[] signed, String name, Roots roots) {
    SealingKey key = roots.open(LABEL, signed).whole(SealingKey::read);
    if (!key.name.equals(name)) {
      throw Reader.malformed("a sealing key belongs to another name");
    }
    return key;
  }

  /** Returns the failure for a name that has no sealing key. */
  public static GrapheneException unknown(String name) {
    return new GrapheneException(
        Reason.UNKNOWN_NAME, "nothing has enrolled as " + name + "; check the name");
  }

  /** Returns this key with the key server's signatures. */
  public byte[] sign(List<SigningKey> root) {
    return Signed.sign(LABEL, write(new Writer()), root).encode();
  }

  static SealingKey read(Reader in) {
    return new SealingKey(Names.read(in), in.number(), in.raw(X25519Key.SIZE));
  }

  Writer write(Writer out) {
    return out.text(name).number(epoch).raw(publicValue);
  }
}
