package io.graphene.cks.internal.store;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.trust.FeedEntry;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.SealingKey;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules for putting keys out: revocation and retirement. Each is safe to repeat. */
public final class Withdrawals {
  // A key may have live sessions until its grace and then a session's life have passed.
  private static final Duration LINGERS = Delegation.MAX_LIFETIME.multipliedBy(2);

  private final Change change;
  private final Sql sql;

  Withdrawals(Change change) {
    this.change = change;
    this.sql = change.sql();
  }

  /** Revokes every key of a name, cancels its tokens, and returns the keys. */
  public List<KeyId> revokeName(String name) throws SQLException {
    List<Member> members = sql.list(Member::read, "SELECT * FROM members WHERE name = ?", name);
    if (members.isEmpty() && sql.number("SELECT COUNT(*) FROM tokens WHERE name = ?", name) == 0) {
      throw SealingKey.unknown(name);
    }
    if (sql.update("UPDATE tokens SET uses_left = 0 WHERE name = ? AND uses_left > 0", name) > 0) {
      change.audit("cancel-tokens", name);
    }
    return revoke(members);
  }

  /**
   * Revokes keys, all that were rotated from them, and those that they replaced so lately that
   * sessions may still rest on them. It returns all of these.
   */
  public List<KeyId> revokeKeys(List<KeyId> keys, boolean evenUnknown) throws SQLException {
    Map<KeyId, Member> covered = new LinkedHashMap<>();
    List<KeyId> unknown = new ArrayList<>();
    for (KeyId key : keys) {
      Optional<Member> member = Member.find(sql, key.toString());
      if (member.isPresent()) {
        addLineage(member.get(), covered);
      } else if (evenUnknown) {
        revokeUnknown(key);
        unknown.add(key);
      } else {
        throw new GrapheneException(
            Reason.UNKNOWN_KEY, "key " + key + " is not registered; see `graphene keys list`");
      }
    }
    return Stream.concat(revoke(covered.values()).stream(), unknown.stream()).toList();
  }

  /** Retires the rotated keys whose grace has ended, and returns how many there were. */
  public int retireDue() throws SQLException {
    List<Member> due =
        sql.list(
            Member::read,
            "SELECT * FROM members WHERE retire_at > 0 AND retire_at <= ?",
            change.now());
    for (Member member : due) {
      move(member, Member.State.RETIRED);
      change.announce(new FeedEntry.Retired(member.id()));
      change.audit("retire", member.toString());
    }
    return due.size();
  }

  private void addLineage(Member member, Map<KeyId, Member> covered) throws SQLException {
    for (Member next = member; next != null; next = relative(next.successor())) {
      covered.put(next.id(), next);
    }
    Member newer = member;
    while (newer != null && change.now() - newer.issued() < LINGERS.toMillis()) {
      covered.put(newer.id(), newer);
      newer = relative(newer.predecessor());
    }
    if (newer != null) {
      covered.put(newer.id(), newer);
    }
  }

  private @Nullable Member relative(String id) throws SQLException {
    return id.isEmpty() ? null : Member.find(sql, id).orElse(null);
  }

  private List<KeyId> revoke(Collection<Member> members) throws SQLException {
    Set<String> names = new TreeSet<>();
    for (Member member : members) {
      if (member.state() != Member.State.REVOKED) {
        move(member, Member.State.REVOKED);
        change.announce(new FeedEntry.Revoked(member.id()));
        change.audit("revoke", member.toString());
        names.add(member.name());
      }
    }
    for (String name : names) {
      change.reseal(name);
    }
    return members.stream().map(Member::id).toList();
  }

  /** Leaves a row with no record, so that the key can never enrol. */
  private void revokeUnknown(KeyId key) throws SQLException {
    String state = Member.State.REVOKED.stored();
    sql.insert(
        "members", key.toString(), "(lost)", "member", state, change.now(), "", "", "", 0, "");
    change.announce(new FeedEntry.Revoked(key));
    change.audit("revoke", "unregistered key " + key);
  }

  private void move(Member member, Member.State state) throws SQLException {
    sql.update(
        "UPDATE members SET state = ?, retire_at = 0 WHERE id = ?",
        state.stored(),
        member.id().toString());
  }
}
