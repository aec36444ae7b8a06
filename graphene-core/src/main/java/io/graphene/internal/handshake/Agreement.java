package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a handshake settles. Its secrets pass to the session that is made from it.
 *
 * @param hash the final handshake hash
 * @param chains the ratchet's first step, one for each layer
 * @param saltKeys salt the statements, one for each layer
 */
public record Agreement(
    Proposal proposal,
    Terms terms,
    byte[] hash,
    SignedDelegation own,
    List<SigningKey> temporaryKeys,
    VerifiedPeer peer,
    List<Secret> chains,
    List<Secret> saltKeys) {
  private static final int KEY = 32;

  /** Derives the session's secrets from Noise's and from {@code shared}, and erases those. */
  static Agreement conclude(
      Proposal proposal,
      Terms terms,
      NoiseNk noise,
      List<Secret> shared,
      SignedDelegation own,
      List<SigningKey> temporaryKeys,
      VerifiedPeer peer) {
    List<Secret> inputs = new ArrayList<>(noise.split());
    inputs.addAll(shared);
    List<Secret> chains = new ArrayList<>();
    List<Secret> saltKeys = new ArrayList<>();
    try (Secret input = Secret.join(inputs)) {
      for (SuiteSpec.Layer layer : proposal.suite().layers()) {
        byte[] info = Writer.labelled("graphene session").number(chains.size()).toArray();
        try (Secret secret = layer.hash().hkdf(noise.hash(), input, info, 2 * KEY)) {
          chains.add(secret.part(0, KEY));
          saltKeys.add(secret.part(KEY, KEY));
        }
      }
    } finally {
      inputs.forEach(Secret::close);
    }
    return new Agreement(
        proposal,
        terms,
        noise.hash(),
        own,
        temporaryKeys,
        peer,
        List.copyOf(chains),
        List.copyOf(saltKeys));
  }

  /** Erases the secrets. */
  public void erase() {
    chains.forEach(Secret::close);
    saltKeys.forEach(Secret::close);
  }
}
