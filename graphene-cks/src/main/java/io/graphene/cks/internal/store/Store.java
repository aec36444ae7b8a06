package io.graphene.cks.internal.store;

import io.graphene.client.internal.directory.Call;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.FeedEntry;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.trust.SealingSecret;
import io.graphene.internal.wire.Reader;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A key server's database with its master key. It is safe for many threads, and it blocks. */
public final class Store implements AutoCloseable {
  /** Who the audit trail names for a change made at the key server's own folder. */
  public static final String OPERATOR = "operator";

  private static final int PAGE = 2000;

  private final Database database;
  private final Vault vault;
  private final Clock clock;
  private volatile @Nullable RootKeys rootKeys;

  /** Work that changes the store. */
  public interface Work<T> {
    T run(Change change) throws SQLException;
  }

  /**
   * What a replica must keep up with.
   *
   * @param retirementDue whether a rotated key has reached the end of its grace
   */
  public record Head(long era, long feedLength, RootKeys rootKeys, boolean retirementDue) {}

  /** Takes ownership of the database. */
  public Store(Database database, Vault vault, Clock clock) {
    this.database = database;
    this.vault = vault;
    this.clock = clock;
  }

  /** Makes the first root, and then does the work in the same transaction. */
  public <T> T create(SuiteSpec suite, Work<T> work) {
    return database.write(sql -> {
      database.checkVacant(sql);
      RootKeys.create(sql, vault, suite);
      Change change = begin(sql, OPERATOR);
      change.audit("init", "root 1, suite " + suite);
      return work.run(change);
    });
  }

  /** Makes a change as the operator. */
  public <T> T change(Work<T> work) {
    return change(OPERATOR, work);
  }

  /** Makes a change on a caller's behalf. */
  public <T> T change(String actor, Work<T> work) {
    return database.write(sql -> work.run(begin(sql, actor)));
  }

  /** Replaces the root, and returns the longer chain. */
  public Roots rotateRoot() {
    change(change -> {
      change.rootKeys().succeed(change.sql(), vault);
      change.audit("rotate-root", "root " + (change.rootKeys().roots().newest().generation() + 1));
      return true;
    });
    database.purge();
    return head().rootKeys().roots();
  }

  /** Fails unless a token was ever issued. Unlike a change, this makes nobody else wait. */
  public void checkIssued(String tokenHash) {
    database.read(sql -> Admissions.require(sql, tokenHash));
  }

  /** Reads the head. */
  public Head head() {
    return database.read(this::head);
  }

  /** Reads some of the entries that follow a number. */
  public List<FeedEntry> feed(long after) {
    return database.read(sql ->
        sql.list(
            row -> new Reader(Sql.bytes(row, "entry")).whole(FeedEntry::read),
            "SELECT entry FROM feed WHERE number > ? ORDER BY number LIMIT ?",
            after,
            FeedPage.MAX_ENTRIES));
  }

  /** Reads those of these keys that are registered. */
  public List<Member> members(List<KeyId> keys) {
    return database.read(sql -> Member.findAll(sql, keys));
  }

  /** Reads some members, in order of name and key id. */
  public List<Call.Member> list(Call.MemberQuery query) {
    boolean all = query.name().isEmpty();
    return database.read(sql ->
        sql.list(
            row ->
                new Call.Member(
                    row.getString("name"),
                    row.getString("id"),
                    row.getString("role"),
                    row.getString("state"),
                    time(row.getLong("issued"))),
            "SELECT name, id, role, state, issued FROM members WHERE "
                + (all ? "(name, id) > (?, ?)" : "name = ? AND id > ?")
                + " ORDER BY name, id LIMIT ?",
            all ? query.afterName() : query.name(),
            query.afterKey(),
            PAGE));
  }

  /** Reads some of the events that follow a number. */
  public List<Call.Event> audit(long after) {
    return database.read(sql ->
        sql.list(
            row ->
                new Call.Event(
                    row.getLong("number"),
                    time(row.getLong("time")),
                    row.getString("actor"),
                    row.getString("action"),
                    row.getString("detail")),
            "SELECT * FROM audit WHERE number > ? ORDER BY number LIMIT ?",
            after,
            PAGE));
  }

  /** Reads the newest signed sealing key of each name that has one. */
  public Map<String, byte[]> sealingKeys(List<String> names) {
    return database.read(sql -> new SealingTable(sql, vault).newest(names));
  }

  /** Reads the private sealing keys of a member's name, if it is still in good standing. */
  public List<SealingSecret> sealingSecrets(KeyRecord caller) {
    return database.read(sql -> {
      List<SealingSecret> secrets = new SealingTable(sql, vault).secrets(caller.name());
      // Second, or a member could be given the very key that its revocation brought in.
      Member.require(sql, caller.id()).checkCurrent();
      return secrets;
    });
  }

  public Database database() {
    return database;
  }

  @Override
  public void close() {
    database.close();
  }

  static String time(long millis) {
    return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private Change begin(Sql sql, String actor) throws SQLException {
    return new Change(sql, new SealingTable(sql, vault), head(sql).rootKeys, clock.millis(), actor);
  }

  private Head head(Sql sql) throws SQLException {
    long[] head =
        sql.first(
                row -> new long[] {row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)},
                "SELECT era, (SELECT MAX(number) FROM feed), (SELECT MAX(generation) FROM roots),"
                    + " (SELECT MIN(retire_at) FROM members WHERE retire_at > 0) FROM state")
            .orElseThrow(() -> new SQLException("its table state is empty"));
    RootKeys keys = rootKeys;
    if (keys == null || keys.roots().newest().generation() != head[2]) {
      keys = RootKeys.load(sql, vault);
      rootKeys = keys;
    }
    return new Head(head[0], head[1], keys, head[3] != 0 && head[3] <= clock.millis());
  }
}
