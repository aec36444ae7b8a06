package io.graphene.internal.trust;

import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;

/**
 * One generation of the key server's public keys.
 *
 * @param generation counts from 1, and is also the epoch of its sealing key
 * @param previous the hash of the generation before, or no bytes
 */
public record Root(
    int generation,
    byte[] previous,
    SuiteSpec suite,
    List<VerifyingKey> keys,
    byte[] sealingKey,
    Greeter greeter) {

  static Root read(Reader in) {
    return new Root(
        in.number(Roots.MAX_GENERATIONS),
        in.bytes(),
        SuiteSpec.decode(in.bytes()),
        in.list(Signatures.MAX_KEYS, VerifyingKey::read),
        in.raw(X25519Key.SIZE),
        Greeter.read(in));
  }

  Writer write(Writer out) {
    return greeter.write(
        out.number(generation)
            .bytes(previous)
            .bytes(suite.encode())
            .list(keys, VerifyingKey::write)
            .raw(sealingKey));
  }

  /** Returns the hash that a join token, and the next generation, know this one by. */
  public byte[] hash() {
    return suite.digest(write(Writer.labelled("graphene root hash")).view());
  }

  /** Returns a caller's suite with the key server: post-quantum, and as diverse as both allow. */
  public SuiteSpec channelSuite(List<VerifyingKey> callerKeys) {
    return Families.suiteOf(Math.min(Families.count(keys), Families.count(callerKeys)));
  }

  /** Returns the record under which the key server answers. */
  public KeyRecord record() {
    return KeyRecord.keyServer(keys);
  }
}
