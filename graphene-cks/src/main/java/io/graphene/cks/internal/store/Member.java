package io.graphene.cks.internal.store;

import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Revocations;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A registered key.
 *
 * @param token the hash of the token that enrolled it, or no characters
 * @param predecessor the id of the key that it was rotated from, or no characters
 * @param successor the id of the key that it was rotated to, or no characters
 */
public record Member(
    KeyId id,
    String name,
    State state,
    long issued,
    String token,
    String predecessor,
    String successor,
    byte[] record) {

  /** Where a key stands. It only ever moves down this list. */
  public enum State {
    ACTIVE,
    /** It has a successor, and works until its grace ends. */
    ROTATING,
    RETIRED,
    REVOKED;

    String stored() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns whether the key may start sessions. */
  public boolean isCurrent() {
    return state == State.ACTIVE || state == State.ROTATING;
  }

  void checkCurrent() {
    if (!isCurrent()) {
      throw state == State.REVOKED ? Revocations.refusal(id) : Revocations.replaced(id);
    }
  }

  static Optional<Member> find(Sql sql, String id) throws SQLException {
    return sql.first(Member::read, "SELECT * FROM members WHERE id = ?", id);
  }

  static Member require(Sql sql, KeyId id) throws SQLException {
    return find(sql, id.toString()).orElseThrow(() -> KeyRecord.unknown(id));
  }

  static List<Member> findAll(Sql sql, List<KeyId> keys) throws SQLException {
    return sql.list(
        Member::read,
        "SELECT * FROM members WHERE id IN (" + Sql.marks(keys.size()) + ")",
        keys.stream().map(KeyId::toString).toArray());
  }

  static Member read(ResultSet row) throws SQLException {
    return new Member(
        KeyId.require(row.getString("id")),
        row.getString("name"),
        State.valueOf(row.getString("state").toUpperCase(Locale.ROOT)),
        row.getLong("issued"),
        row.getString("token"),
        row.getString("predecessor"),
        row.getString("successor"),
        Sql.bytes(row, "record"));
  }

  @Override
  public String toString() {
    return name + " " + id;
  }
}
