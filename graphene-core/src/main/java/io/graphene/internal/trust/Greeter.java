package io.graphene.internal.trust;

import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/**
 * The small keys behind which the key server hands out its public roots. A handshake names its keys
 * only by id, so a peer that does not yet know the newest root needs these to ask for it. Nothing
 * is believed on the greeter's word.
 */
public record Greeter(VerifyingKey key, byte[] sealingKey) {
  /** The sealing-key epoch that asks for the greeter. */
  public static final long EPOCH = 0;

  static Greeter read(Reader in) {
    return new Greeter(VerifyingKey.read(in), in.raw(X25519Key.SIZE));
  }

  Writer write(Writer out) {
    VerifyingKey.write(out, key);
    return out.raw(sealingKey);
  }

  /** Returns the record under which the greeter answers. */
  public KeyRecord record() {
    return KeyRecord.keyServer(List.of(key));
  }
}
