package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.Names;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.time.Duration;
import java.util.List;

/**
 * What a root key vouches for in one session.
 *
 * @param byInstance whether the signer is the instance, not the client
 * @param temporaryKeys sign the session's messages, one for each layer; none if it is unsigned
 * @param time when it was made, in milliseconds since 1970
 * @param validity for how many milliseconds the temporary keys may sign
 */
public record Delegation(
    boolean byInstance,
    String signerName,
    KeyId signerKey,
    String peerName,
    List<VerifyingKey> temporaryKeys,
    long time,
    long validity) {
  /** The longest life of a session. */
  public static final Duration MAX_LIFETIME = Duration.ofHours(1);

  /** How far two clocks may differ. */
  static final Duration MAX_SKEW = Duration.ofMinutes(5);

  /** A session's life, and time for its last messages to leave. */
  static final long VALIDITY = MAX_LIFETIME.plusMinutes(5).toMillis();

  /** Reads a delegation. */
  public static Delegation read(Reader in) {
    return new Delegation(
        in.flag(),
        Names.read(in),
        KeyId.read(in),
        Names.read(in),
        in.list(Signatures.MAX_KEYS, VerifyingKey::read),
        in.number(),
        in.number((int) VALIDITY));
  }

  /** Writes this delegation. */
  public Writer write(Writer out) {
    KeyId.write(out.flag(byInstance).text(signerName), signerKey);
    return out.text(peerName)
        .list(temporaryKeys, VerifyingKey::write)
        .number(time)
        .number(validity);
  }
}
