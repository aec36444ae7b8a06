package io.graphene.benchmarks.measure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.Suite;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.KeyExchanges;
import io.graphene.internal.crypto.KeyShare;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Slice;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The microseconds that each primitive of the default suite takes, from the libraries that Graphene
 * uses. With a plaintext call's time, they say how fast a call could be.
 *
 * @param agree X25519
 * @param kem ML-KEM-768's encapsulation and decapsulation together
 * @param record AES-256-GCM, for a record of 100 bytes
 * @param seal AES-256-GCM, for 1 MB in records of 64 KiB
 * @param hash SHA-256, for 1 MB in chunks of 64 KiB
 * @param block Blake2b, for one block of 128 bytes
 */
public record Primitives(
    double sign,
    double verify,
    double agree,
    double kem,
    double record,
    double seal,
    double hash,
    double block) {
  private static final int CHUNK = 64 * 1024;
  private static final int CHUNKS = Cell.MB / CHUNK;

  /** The blocks in one small message's body digest, salt, statement and share of a Merkle tree. */
  private static final double BLOCKS = 4.5;

  /**
   * The blocks for one side of a handshake: two passes over each of PUB and ACK, and four HKDFs.
   */
  private static final int HANDSHAKE_BLOCKS = 4 * 11 + 4 * 10;

  private static final long WARM_UP_MILLIS = 10_000;
  private static final int ROUNDS = 15;
  private static final long ROUND = MILLISECONDS.toNanos(50);

  static Primitives measure() {
    byte[] small = new byte[100];
    byte[] header = new byte[4];
    Slice chunk = Slice.of(new byte[CHUNK]);
    byte[] out = new byte[CHUNK + Aead.TAG];
    SigningKey key = SigningKey.generate(Suite.Signing.ED25519);
    byte[] signature = key.sign(small);
    AtomicLong nonce = new AtomicLong();
    try (X25519Key own = X25519Key.generate();
        KeyShare share = FreshKeys.share(Suite.KeyExchange.ML_KEM_768);
        Aead cipher = new Aead(Suite.Encryption.AES_256_GCM, new Secret(Secret.randomBytes(32)))) {
      return new Primitives(
          best(() -> key.sign(small)),
          best(() -> key.verifyingKey().verifies(small, signature)),
          best(() -> own.agree(own.publicValue())),
          best(() ->
              share.agree(
                  KeyExchanges.answer(Suite.KeyExchange.ML_KEM_768, share.publicValue())
                      .publicValue())),
          best(() -> cipher.seal(nonce.incrementAndGet(), header, Slice.of(small), out, 0)),
          CHUNKS * best(() -> cipher.seal(nonce.incrementAndGet(), header, chunk, out, 0)),
          CHUNKS * best(() -> Hash.SHA_256.digest(chunk)),
          best(() -> Hash.BLAKE2B.digest(chunk)) / (CHUNK / 128.0));
    }
  }

  /** Returns the time of the primitives that a call must wait for, when each side has one core. */
  public double along(Cell cell) {
    boolean signed = cell.peer() != Peer.GRAPHENE_UNSIGNED;
    // Two messages, whose bodies both sides work through at the same time.
    double bodies = 2 * (seal + (signed ? hash : 0)) * cell.size() / Cell.MB;
    double signatures = 2 * (sign + verify);
    double statements = 4 * BLOCKS * block;
    int inFlight = cell.workload().inFlight();
    // With many in flight the sides work at once, which takes two batches.
    double proof =
        inFlight == 1 ? signatures + statements : (2 * signatures / inFlight + statements) / 2;
    // Keys are made ahead of time, so they count for nothing.
    double handshake =
        cell.workload() == Workload.FIRST
            ? 4 * agree + kem + signatures + 2 * HANDSHAKE_BLOCKS * block
            : 0;
    return 4 * record / inFlight + bodies + (signed ? proof : 0) + handshake;
  }

  /** Returns the mean of the best round after a warm-up, which leaves out noise. */
  private static double best(Supplier<Object> work) {
    Object[] kept = new Object[1];
    Jit.warmUp(WARM_UP_MILLIS, () -> {}, () -> kept[0] = work.get());
    double best = Double.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      int count = 0;
      for (; System.nanoTime() - start < ROUND; count++) {
        kept[0] = work.get();
      }
      best = Math.min(best, (System.nanoTime() - start) / 1e3 / count);
    }
    return best;
  }
}
