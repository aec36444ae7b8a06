package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Writer;
import java.util.List;
import org.bouncycastle.util.Arrays;

/**
 * What has been said in a handshake, as the hashes that root keys sign and that salt the session's
 * keys. It is immutable, so one PUB's transcript serves any number of answers.
 */
sealed interface Transcript {
  /** Starts the transcript of a PUB, which renews the session with the hash {@code renewed}. */
  static Transcript start(SuiteSpec suite, long epoch, byte[] sealingKey, byte[] renewed) {
    if (!suite.isDiverse()) {
      return new OnNoise(renewed, new byte[0]);
    }
    List<Chain> chains =
        suite.layers().stream().map(layer -> new Chain(layer.hash(), new byte[0])).toList();
    return new ByFamily(chains)
        .add(
            Writer.labelled("graphene transcript")
                .u8(Message.VERSION)
                .number(epoch)
                .bytes(sealingKey)
                .bytes(renewed));
  }

  /**
   * Adds one side's ephemeral key, key record and fields.
   *
   * @param noiseHash Noise's {@code h} before this side's payload
   */
  Transcript said(byte[] ephemeral, byte[] noiseHash, KeyRecord signer, byte[] fields);

  /** Returns what ties a delegation to all that has been {@link #said}. */
  byte[] binding();

  /** Adds that side's delegation and root signatures. */
  Transcript signed(SignedDelegation proof);

  /** Returns the handshake hash, once both sides have {@link #signed}. */
  byte[] finish(byte[] noiseHash);

  /** With one layer, Noise's own hash stands for the transcript. */
  record OnNoise(byte[] renewed, byte[] binding) implements Transcript {
    @Override
    public Transcript said(byte[] ephemeral, byte[] noiseHash, KeyRecord signer, byte[] fields) {
      Writer input =
          Writer.labelled("graphene binding").bytes(noiseHash).bytes(renewed).bytes(fields);
      return new OnNoise(renewed, Hash.BLAKE2B.digest(input.view()));
    }

    @Override
    public Transcript signed(SignedDelegation proof) {
      return this;
    }

    @Override
    public byte[] finish(byte[] noiseHash) {
      return noiseHash;
    }
  }

  /**
   * Each family hashes the raw bytes by itself, and takes nothing from Noise's hash or a key id.
   * The results stand side by side, so two transcripts collide only if they do under every hash.
   */
  record ByFamily(List<Chain> chains) implements Transcript {
    @Override
    public Transcript said(byte[] ephemeral, byte[] noiseHash, KeyRecord signer, byte[] fields) {
      // A record's date and signatures are left out: they change when it is issued again.
      return add(
          Writer.labelled("graphene said")
              .bytes(ephemeral)
              .text(signer.name())
              .choice(List.of(Role.values()), signer.role())
              .list(signer.keys(), VerifyingKey::write)
              .bytes(fields));
    }

    @Override
    public byte[] binding() {
      return Arrays.concatenate(chains.stream().map(Chain::value).toArray(byte[][]::new));
    }

    @Override
    public Transcript signed(SignedDelegation proof) {
      Writer entry = proof.delegation().write(Writer.labelled("graphene signed"));
      return add(entry.list(proof.signatures(), Writer::bytes));
    }

    @Override
    public byte[] finish(byte[] noiseHash) {
      return binding();
    }

    private Transcript add(Writer entry) {
      return new ByFamily(chains.stream().map(chain -> chain.add(entry)).toList());
    }
  }

  /** One family's hash of the entries so far. */
  record Chain(Hash hash, byte[] value) {
    private Chain add(Writer entry) {
      return new Chain(hash, hash.digest(new Writer().bytes(value).raw(entry.view()).view()));
    }
  }
}
