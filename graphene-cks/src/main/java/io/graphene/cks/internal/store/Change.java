package io.graphene.cks.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.internal.trust.FeedEntry;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.SealingKey;
import io.graphene.internal.trust.SealingSecret;
import io.graphene.internal.wire.Writer;
import java.sql.SQLException;
import java.util.List;

/** One transaction, during which no replica changes anything else. */
public final class Change {
  private final Sql sql;
  private final SealingTable sealing;
  private final RootKeys rootKeys;
  private final long now;
  private final String actor;

  Change(Sql sql, SealingTable sealing, RootKeys rootKeys, long now, String actor) {
    this.sql = sql;
    this.sealing = sealing;
    this.rootKeys = rootKeys;
    this.now = now;
    this.actor = actor;
  }

  /** Returns the rules for letting keys in. */
  public Admissions admissions() {
    return new Admissions(this);
  }

  /** Returns the rules for putting keys out. */
  public Withdrawals withdrawals() {
    return new Withdrawals(this);
  }

  public RootKeys rootKeys() {
    return rootKeys;
  }

  /** Fails unless a caller is in good standing, by the database and not by a replica's memory. */
  public void checkCurrent(KeyId caller) throws SQLException {
    Member.require(sql, caller).checkCurrent();
  }

  /** Returns the private sealing keys of a name. */
  public List<SealingSecret> sealingSecrets(String name) throws SQLException {
    return sealing.secrets(name);
  }

  /** Gives a name a new sealing key, tells the fleet, and returns its epoch. */
  public long reseal(String name) throws SQLException {
    long old = sealing.epoch(name);
    if (old == 0) {
      throw SealingKey.unknown(name);
    }
    sealing.add(name, old + 1, rootKeys.signing().keys());
    announce(new FeedEntry.Resealed(name, old + 1));
    audit("rotate-sealing-key", name + " epoch " + (old + 1));
    return old + 1;
  }

  /**
   * Declares that the database has lost recent history. Peers read the feed again from its start,
   * and every name gets a new sealing key, as any lost revocation would have given it.
   */
  public void beginEra() throws SQLException {
    // The lost history may have used the next numbers, but cannot have counted up to the time.
    long fresh = MILLISECONDS.toSeconds(now);
    long era = Math.max(sql.number("SELECT era FROM state") + 1, now);
    sql.update("UPDATE state SET era = ?", era);
    for (String name : sealing.names()) {
      sealing.add(name, Math.max(sealing.epoch(name) + 1, fresh), rootKeys.signing().keys());
    }
    // A token may have been spent or cancelled since.
    sql.update("UPDATE tokens SET uses_left = 0");
    audit("recover", "era " + era);
  }

  void ensureSealingKey(String name) throws SQLException {
    if (sealing.epoch(name) == 0) {
      // After a restore, peers may hold early epochs of a name that the database has forgotten.
      boolean restored = sql.number("SELECT era FROM state") > 1;
      sealing.add(name, restored ? MILLISECONDS.toSeconds(now) : 1, rootKeys.signing().keys());
    }
  }

  void announce(FeedEntry entry) throws SQLException {
    Writer encoded = new Writer();
    FeedEntry.write(encoded, entry);
    sql.insert("feed", sql.number("SELECT MAX(number) FROM feed") + 1, encoded.toArray());
  }

  void audit(String action, String detail) throws SQLException {
    sql.insert(
        "audit", sql.number("SELECT MAX(number) FROM audit") + 1, now, actor, action, detail);
  }

  Sql sql() {
    return sql;
  }

  long now() {
    return now;
  }
}
