package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.time.Instant;
import java.util.List;

/**
 * Ties root keys to a name. Holding one proves nothing: an {@link Anchor} says if it is genuine.
 */
public final class KeyRecord {
  private static final List<Role> ROLES = List.of(Role.values());

  private final Role role;
  private final List<VerifyingKey> keys;
  private final Instant issued;
  private final List<byte[]> signatures;
  private final KeyId id;
  private final Peer peer;

  private KeyRecord(
      String name, Role role, List<VerifyingKey> keys, Instant issued, List<byte[]> signatures) {
    this.role = role;
    this.keys = keys;
    this.issued = issued;
    this.signatures = signatures;
    this.id = KeyId.of(keys);
    this.peer = new Peer(name, id.toString());
  }

  /** Returns a record signed by each of the issuer's keys. */
  public static KeyRecord issue(
      String name, Role role, List<VerifyingKey> keys, Instant issued, List<SigningKey> issuer) {
    KeyRecord unsigned = new KeyRecord(name, role, keys, issued, List.of());
    return new KeyRecord(name, role, keys, issued, Signatures.sign(issuer, unsigned.signedPart()));
  }

  /** Returns the record of a caller that has yet to enrol. */
  public static KeyRecord newcomer(List<VerifyingKey> keys) {
    return new KeyRecord(Names.NEWCOMER, Role.NEWCOMER, keys, Instant.EPOCH, List.of());
  }

  /** Returns the key server's own record, which its peers make from their trust anchor. */
  static KeyRecord keyServer(List<VerifyingKey> keys) {
    return new KeyRecord(Names.KEY_SERVER, Role.KEY_SERVER, keys, Instant.EPOCH, List.of());
  }

  /** Returns the failure for a key that the key server has no record of. */
  public static GrapheneException unknown(KeyId key) {
    return new GrapheneException(
        Reason.UNKNOWN_KEY, "key " + key + " is not registered; enrol it with a join token");
  }

  /** Reads what {@link #encode} wrote, and validates the keys. */
  public static KeyRecord decode(byte[] encoded) {
    return new Reader(encoded)
        .whole(in ->
            new KeyRecord(
                Names.read(in),
                in.choice(ROLES),
                in.list(Signatures.MAX_KEYS, VerifyingKey::read),
                Instant.ofEpochMilli(in.number()),
                in.list(Signatures.MAX_KEYS, Reader::bytes)));
  }

  /** Returns the fields and the signatures. */
  public byte[] encode() {
    return writeFields(new Writer()).list(signatures, Writer::bytes).toArray();
  }

  /** Returns whether all of these keys signed the record, and are as diverse as its own. */
  public boolean issuedBy(List<VerifyingKey> issuer) {
    return Families.count(issuer) >= Families.count(keys)
        && Signatures.verify(issuer, signedPart(), signatures);
  }

  public String name() {
    return peer.name();
  }

  public Role role() {
    return role;
  }

  public List<VerifyingKey> keys() {
    return keys;
  }

  public Instant issued() {
    return issued;
  }

  public KeyId id() {
    return id;
  }

  public Peer peer() {
    return peer;
  }

  private byte[] signedPart() {
    return writeFields(Writer.labelled("graphene key record")).toArray();
  }

  private Writer writeFields(Writer out) {
    return out.text(name())
        .choice(ROLES, role)
        .list(keys, VerifyingKey::write)
        .number(issued.toEpochMilli());
  }
}
