package io.graphene.simulation;

import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.simulation.Report.Check;
import io.graphene.simulation.Report.Event;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** What a {@link Variant} of the main code calls: seeded dice, and a watch on every sealing. */
public final class Probes {
  private static final Map<ByteBuffer, byte[]> SEALED = new HashMap<>();
  private static Scene scene;

  private Probes() {}

  static void watch(Scene next) {
    scene = next;
    SEALED.clear();
  }

  /** Stands in for the randomness that moves timers. */
  public static Random dice() {
    return scene.random();
  }

  /** Stands in for the randomness in connection ids, by which timers are ordered. */
  public static byte[] id() {
    return scene.bytes(Long.BYTES);
  }

  /** Hears of each use of each layer's cipher, in handshakes and in records. */
  public static void sealing(byte[] key, long nonce, byte[] associated, Slice plaintext) {
    byte[] text = new Writer().bytes(associated).raw(plaintext).toArray();
    byte[] earlier = SEALED.put(ByteBuffer.wrap(new Writer().raw(key).u64(nonce).toArray()), text);
    scene.report().count(Event.SEALINGS, 1);
    scene.require(
        Check.FRESH_NONCES,
        earlier == null || Arrays.equals(earlier, text),
        "one key sealed two texts with the same nonce");
  }

  /** Hears that an instance has put a renewed session in the place of the old. */
  public static void renewed() {
    scene.count(Event.RENEWALS);
  }
}
