package io.graphene.client.internal.directory;

import io.graphene.Reason;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.SealingSecret;
import io.graphene.internal.wire.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One method of the key server, with the JSON bodies of its request and its answer. A refusal has
 * the status {@link #REFUSED} and a {@link Refused} body. Every call is safe to make twice.
 */
public record Call<Q, A>(String method, Class<Q> request, Class<A> answer) {
  public static final Call<Nothing, RootChain> ROOTS =
      new Call<>("roots", Nothing.class, RootChain.class);
  public static final Call<Join, Joined> ENROL = new Call<>("enrol", Join.class, Joined.class);
  public static final Call<FeedQuery, Page> FEED = new Call<>("feed", FeedQuery.class, Page.class);
  public static final Call<Keys, Records> RECORDS =
      new Call<>("records", Keys.class, Records.class);
  public static final Call<NameList, SealingKeyMap> SEALING_KEYS =
      new Call<>("sealing-keys", NameList.class, SealingKeyMap.class);
  public static final Call<Nothing, Secrets> SEALING_SECRETS =
      new Call<>("sealing-secrets", Nothing.class, Secrets.class);
  public static final Call<Successor, Issued> ROTATE =
      new Call<>("rotate", Successor.class, Issued.class);
  public static final Call<Name, Epoch> RESEAL = new Call<>("reseal", Name.class, Epoch.class);
  public static final Call<Grant, Nothing> ADD_TOKEN =
      new Call<>("add-token", Grant.class, Nothing.class);
  public static final Call<Name, Keys> REVOKE_NAME =
      new Call<>("revoke-name", Name.class, Keys.class);
  public static final Call<Revocation, Keys> REVOKE_KEYS =
      new Call<>("revoke-keys", Revocation.class, Keys.class);
  public static final Call<MemberQuery, Members> MEMBERS =
      new Call<>("members", MemberQuery.class, Members.class);
  public static final Call<AuditQuery, Events> AUDIT =
      new Call<>("audit", AuditQuery.class, Events.class);

  /** The status of a refusal. */
  public static final int REFUSED = 1;

  /** The most keys or names in one request. */
  public static final int MAX_BATCH = 128;

  /** The longest that the key server holds a request for the feed. */
  public static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  public record Nothing() {}

  /** The code of a {@link Reason}, and the cause in words. */
  public record Refused(int reason, String message) {}

  public record RootChain(List<byte[]> roots) {}

  public record Join(byte[] secret) {}

  public record Joined(byte[] record, List<SealingSecret> secrets) {}

  /** Asks for the entries after a place, and to wait for some if there are none yet. */
  public record FeedQuery(long era, long after, long waitMillis) {}

  public record Page(byte[] page) {}

  public record Keys(List<String> keys) {}

  /** The keys that may start sessions, and those that no longer may. The rest are unknown. */
  public record Records(List<byte[]> records, List<String> withdrawn) {}

  public record NameList(List<String> names) {}

  public record SealingKeyMap(Map<String, byte[]> keys) {}

  public record Secrets(List<SealingSecret> secrets) {}

  /** New root keys, and their signatures over {@link #statement}. */
  public record Successor(List<byte[]> keys, List<byte[]> signatures) {
    /** Returns what shows that the new keys' holder wants them to follow the old. */
    public static byte[] statement(KeyId old, KeyId next) {
      Writer out = Writer.labelled("graphene rotation");
      KeyId.write(out, old);
      KeyId.write(out, next);
      return out.toArray();
    }
  }

  public record Issued(byte[] record) {}

  public record Name(String name) {}

  public record Epoch(long epoch) {}

  /** A token, by the hash of its secret. */
  public record Grant(String hash, String name, long ttlMillis, int uses) {}

  /** Keys to revoke, and whether to revoke those that are not registered too. */
  public record Revocation(List<String> keys, boolean evenUnknown) {}

  /** Asks for the members of one name, or of all if it is empty, that follow a name and key id. */
  public record MemberQuery(String name, String afterName, String afterKey) {}

  public record Members(List<Member> members) {}

  /** A registered key. Its state is active, rotating, retired or revoked. */
  public record Member(String name, String keyId, String role, String state, String issued) {}

  public record AuditQuery(long after) {}

  public record Events(List<Event> events) {}

  /** One line of the audit trail. */
  public record Event(long number, String time, String actor, String action, String detail) {}
}
