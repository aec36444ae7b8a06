package io.graphene.internal.session;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Writer;

/** The secret of one connection, from which its early and full keys come. */
final class Step implements AutoCloseable {
  private static final int KEY = RecordCipher.KEY;
  private static final byte[] NO_RANDOM = {};

  private final SuiteSpec suite;
  private final Secret[] secrets;

  Step(SuiteSpec suite, Secret[] secrets) {
    this.suite = suite;
    this.secrets = secrets;
  }

  /** Returns what a RECON's tag covers. */
  static byte[] claim(SessionKey key, byte[] clientRandom) {
    return Writer.labelled("graphene recon").raw(key.bytes()).raw(clientRandom).toArray();
  }

  /** Returns the key for a RECON, and for the records that travel with it. */
  RecordCipher earlyKey(byte[] clientRandom) {
    ConnectionKeys keys = derive(Writer.labelled("graphene early").bytes(clientRandom));
    keys.fromInstance().close();
    return keys.fromClient();
  }

  /** Returns the keys of a reconnection. */
  ConnectionKeys fullKeys(byte[] clientRandom, byte[] instanceRandom) {
    return derive(Writer.labelled("graphene full").bytes(clientRandom).bytes(instanceRandom));
  }

  /** Returns the keys of the handshake's own connection, which is fresh without randoms. */
  ConnectionKeys firstKeys() {
    return fullKeys(NO_RANDOM, NO_RANDOM);
  }

  @Override
  public void close() {
    for (Secret secret : secrets) {
      secret.close();
    }
  }

  private ConnectionKeys derive(Writer input) {
    Secret[] client = new Secret[secrets.length];
    Secret[] instance = new Secret[secrets.length];
    for (int i = 0; i < secrets.length; i++) {
      try (Secret output = suite.layers().get(i).hash().prf(secrets[i], input)) {
        client[i] = output.part(0, KEY);
        instance[i] = output.part(KEY, KEY);
      }
    }
    return new ConnectionKeys(new RecordCipher(suite, client), new RecordCipher(suite, instance));
  }
}
