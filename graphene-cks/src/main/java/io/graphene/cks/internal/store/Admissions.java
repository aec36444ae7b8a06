package io.graphene.cks.internal.store;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.Root;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The rules for letting keys in: tokens, enrolment and rotation. Each is safe to repeat. */
public final class Admissions {
  private static final Duration LONGEST_TTL = Duration.ofDays(3650);

  // Each rotation adds to the feed for ever, so one member may not make them without pause.
  private static final int MOST_IN_GRACE = 16;

  private final Change change;
  private final Sql sql;

  record Token(String name, long expires, long usesLeft) {}

  Admissions(Change change) {
    this.change = change;
    this.sql = change.sql();
  }

  /** Stores a token. */
  public void addToken(Call.Grant grant) throws SQLException {
    String name = Names.parse(grant.name());
    if (name.startsWith(Names.RESERVED) || KeyId.parse(name).isPresent()) {
      throw notAllowed(
          "no member's name may start with "
              + Names.RESERVED
              + " or look like a key id; choose another");
    }
    if (grant.uses() < 1
        || grant.ttlMillis() < 1
        || grant.ttlMillis() > LONGEST_TTL.toMillis()
        || !grant.hash().matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException(
          "a token needs at least one use, and a life of up to 10 years; check --uses and --ttl");
    }
    if (token(sql, grant.hash()).isEmpty()) {
      long expires = change.now() + grant.ttlMillis();
      sql.insert("tokens", grant.hash(), name, expires, grant.uses());
      change.audit(
          "token",
          "%s for %s, uses %d, until %s"
              .formatted(shortened(grant.hash()), name, grant.uses(), Store.time(expires)));
    }
  }

  /** Registers keys under a token's name. Keys that are already registered spend no use. */
  public KeyRecord enrol(List<VerifyingKey> keys, String tokenHash) throws SQLException {
    Token token = require(sql, tokenHash);
    Member known = Member.find(sql, KeyId.of(keys).toString()).orElse(null);
    if (known == null || !known.token().equals(tokenHash)) {
      checkUsable(token);
    }
    if (known != null) {
      return enrolAgain(known, token);
    }
    sql.update("UPDATE tokens SET uses_left = uses_left - 1 WHERE hash = ?", tokenHash);
    KeyRecord record = register(token.name, Role.MEMBER, keys, tokenHash, "");
    change.audit(
        "enrol", record.name() + " " + record.id() + " with token " + shortened(tokenHash));
    return record;
  }

  /** Registers keys with no token, as only the operator can. */
  public KeyRecord add(String name, Role role, List<VerifyingKey> keys) throws SQLException {
    KeyRecord record = register(name, role, keys, "", "");
    change.audit("enrol", name + " " + record.id());
    return record;
  }

  /** Registers the keys that follow a member's own, which go on working for the grace. */
  public KeyRecord rotate(KeyRecord caller, List<VerifyingKey> keys, Duration grace)
      throws SQLException {
    Member old = Member.require(sql, caller.id());
    KeyId next = KeyId.of(keys);
    if (old.state() != Member.State.REVOKED && old.successor().equals(next.toString())) {
      Member successor = Member.require(sql, next);
      successor.checkCurrent();
      return KeyRecord.decode(successor.record());
    }
    old.checkCurrent();
    if (old.state() == Member.State.ROTATING) {
      throw notAllowed(
          "key %s was already rotated to %s; if that was not you, revoke it"
              .formatted(old.id(), old.successor()));
    }
    if (Member.find(sql, next.toString()).isPresent()) {
      throw notAllowed("key " + next + " is already registered; rotate to a new key");
    }
    if (Families.count(keys) != Families.count(caller.keys())) {
      // Fewer would be a downgrade, and more would rest on the word of the weaker keys.
      throw notAllowed(
          "a rotation keeps the root keys as diverse as they are; to change that, enrol again with a new token and --suite");
    }
    checkPace(old);
    KeyRecord record = register(old.name(), caller.role(), keys, old.token(), old.id().toString());
    sql.update(
        "UPDATE members SET state = ?, successor = ?, retire_at = ? WHERE id = ?",
        Member.State.ROTATING.stored(),
        next.toString(),
        change.now() + grace.toMillis(),
        old.id().toString());
    change.audit("rotate", old + " to " + next);
    return record;
  }

  private KeyRecord enrolAgain(Member known, Token token) {
    known.checkCurrent();
    if (!known.name().equals(token.name)) {
      throw notAllowed(
          "key %s belongs to %s for ever; enrol %s in another folder, with another key"
              .formatted(known.id(), known.name(), token.name));
    }
    return KeyRecord.decode(known.record());
  }

  private KeyRecord register(
      String name, Role role, List<VerifyingKey> keys, String token, String predecessor)
      throws SQLException {
    List<SigningKey> root = change.rootKeys().signing().keys();
    Root newest = change.rootKeys().roots().newest();
    if (Families.count(keys) > Families.count(newest.keys())) {
      throw notAllowed(
          "root keys cannot be more diverse than the key server's, whose suite is %s; use that suite, or another key server made with `cks init --suite`"
              .formatted(newest.suite()));
    }
    if (role == Role.ADMIN) {
      // An admin can let anyone in under any name, so its keys must be as strong as the server's.
      newest.suite().checkRootKeys(name, keys);
    }
    KeyRecord record = KeyRecord.issue(name, role, keys, Instant.ofEpochMilli(change.now()), root);
    sql.insert(
        "members",
        record.id().toString(),
        name,
        role.name().toLowerCase(Locale.ROOT),
        Member.State.ACTIVE.stored(),
        change.now(),
        token,
        predecessor,
        "",
        0,
        record.encode());
    change.ensureSealingKey(name);
    return record;
  }

  private void checkUsable(Token token) {
    if (token.usesLeft <= 0) {
      throw badToken("is spent or was cancelled");
    }
    if (token.expires <= change.now()) {
      throw badToken("expired at " + Store.time(token.expires));
    }
  }

  private void checkPace(Member member) throws SQLException {
    Member older = member;
    for (int inGrace = 0; inGrace < MOST_IN_GRACE; inGrace++) {
      older = Member.find(sql, older.predecessor()).orElse(null);
      if (older == null || older.state() != Member.State.ROTATING) {
        return;
      }
    }
    throw notAllowed(
        "this member has just rotated " + MOST_IN_GRACE + " times; try again in a few minutes");
  }

  static Token require(Sql sql, String hash) throws SQLException {
    return token(sql, hash).orElseThrow(() -> badToken("is not known to this key server"));
  }

  private static Optional<Token> token(Sql sql, String hash) throws SQLException {
    return sql.first(
        row -> new Token(row.getString("name"), row.getLong("expires"), row.getLong("uses_left")),
        "SELECT * FROM tokens WHERE hash = ?",
        hash);
  }

  private static String shortened(String tokenHash) {
    return tokenHash.substring(0, 8);
  }

  private static GrapheneException badToken(String why) {
    return new GrapheneException(
        Reason.BAD_TOKEN, "the join token " + why + "; get a new one with `graphene token`");
  }

  private static GrapheneException notAllowed(String why) {
    return new GrapheneException(Reason.NOT_ALLOWED, why);
  }
}
