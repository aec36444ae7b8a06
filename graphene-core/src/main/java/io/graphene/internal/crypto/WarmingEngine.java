package io.graphene.internal.crypto;

import io.graphene.internal.call.Workers;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Gets AES-GCM compiled once bulk data appears. The JVM uses the processor's AES instructions only
 * from code that has been called thousands of times. Large records make few calls, so without this
 * a new process would encrypt its first tens of megabytes at a small fraction of the speed.
 */
final class WarmingEngine implements Ciphers.Engine {
  private static final int BULK = 32 * 1024;
  // Warming costs about as much as this many slow records, so one modest call is better off
  // without.
  private static final int PATIENCE = 40;
  private static final int ROUNDS = 8000;

  private final Ciphers.Engine engine;
  private final AtomicInteger bulkRecords = new AtomicInteger();

  WarmingEngine(Ciphers.Engine engine) {
    this.engine = engine;
  }

  @Override
  public int run(
      boolean seal, byte[] key, byte[] iv, byte[] associated, Slice in, byte[] out, int at)
      throws GeneralSecurityException {
    if (in.length() >= BULK
        && bulkRecords.get() < PATIENCE
        && bulkRecords.incrementAndGet() == PATIENCE) {
      Workers.daemons("graphene-warm").newThread(this::warm).start();
    }
    return engine.run(seal, key, iv, associated, in, out, at);
  }

  private void warm() {
    byte[] key = Secret.randomBytes(32);
    byte[] associated = new byte[5];
    byte[] text = new byte[64];
    byte[] sealed = new byte[text.length + Aead.TAG];
    try {
      for (int round = 0; round < ROUNDS; round++) {
        byte[] iv = ByteBuffer.allocate(12).putInt(round).array();
        engine.run(true, key, iv, associated, Slice.of(text), sealed, 0);
        engine.run(false, key, iv, associated, Slice.of(sealed), text, 0);
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
