package io.graphene.internal.receipt;

import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;
import java.util.List;

/** Hashes a body in chunks while it travels, once for each layer of a suite. */
public final class BodyDigest {
  /** The size of a chunk. */
  public static final int CHUNK = 64 * 1024;

  private final List<SuiteSpec.Layer> layers;
  private final byte[] body;
  private final Writer[] inputs;
  private int hashed;

  /** Starts on a body whose bytes need not be there yet. */
  public BodyDigest(SuiteSpec suite, byte[] body) {
    this.layers = suite.layers();
    this.body = body;
    this.inputs = new Writer[layers.size()];
    Arrays.setAll(inputs, i -> Writer.labelled("graphene body").number(body.length));
  }

  /** Hashes every chunk that ends within the body's first {@code available} bytes. */
  public void advance(int available) {
    while (available - hashed >= CHUNK || (available == body.length && hashed < available)) {
      Slice chunk = new Slice(body, hashed, Math.min(CHUNK, available - hashed));
      for (int i = 0; i < inputs.length; i++) {
        inputs[i].raw(layers.get(i).chunkHash().shortDigest(chunk));
      }
      hashed += chunk.length();
    }
  }

  /** Returns the whole body's digest under one layer. */
  public byte[] finish(int layer) {
    advance(body.length);
    return layers.get(layer).hash().shortDigest(inputs[layer].view());
  }
}
