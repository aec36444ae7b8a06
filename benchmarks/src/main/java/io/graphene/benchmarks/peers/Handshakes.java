package io.graphene.benchmarks.peers;

/**
 * How a server's connections began.
 *
 * @param full those whose client proved its identity
 * @param resumed all others
 */
public record Handshakes(long full, long resumed) {
  /** Returns those since an earlier count. */
  public Handshakes since(Handshakes earlier) {
    return new Handshakes(full - earlier.full, resumed - earlier.resumed);
  }
}
