package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.trust.KeyRecord;
import java.util.List;

/**
 * What a handshake settles. Its secrets pass to the session that is made from it.
 *
 * @param hash the final handshake hash; in a diverse suite, each family's side by side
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
  /** What a session keeps for its whole life, and what its renewal is bound to. */
  public record Summary(
      Proposal proposal, Terms terms, byte[] hash, KeyRecord own, KeyRecord peer) {}

  /** Derives the session's secrets from Noise's and from {@code shared}, and erases those. */
  static Agreement conclude(
      Proposal proposal,
      Terms terms,
      byte[] hash,
      NoiseNk noise,
      List<Secret> shared,
      SignedDelegation own,
      List<SigningKey> temporaryKeys,
      VerifiedPeer peer) {
    KeySchedule keys = KeySchedule.derive(proposal.suite(), hash, noise.split(), shared);
    return new Agreement(
        proposal, terms, hash, own, temporaryKeys, peer, keys.chains(), keys.saltKeys());
  }

  /** Returns the part that holds no secret and no signature. */
  public Summary summary() {
    return new Summary(proposal, terms, hash, own.record(), peer.record());
  }

  /** Erases the secrets. */
  public void erase() {
    chains.forEach(Secret::close);
    saltKeys.forEach(Secret::close);
  }
}
