package io.graphene.client.internal.directory;

import io.graphene.Identity;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.files.Disk;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.FeedPosition;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Revocations;
import io.graphene.internal.trust.ServerAnchor;
import io.graphene.internal.trust.TrustFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Asks the key server for changes and reports, and waits for its answers. The server decides what
 * the identity may do: most of this is for admins alone.
 */
public final class Admin implements AutoCloseable {
  private final EnrolledIdentity identity;
  private final KeyServerLink link;

  /** Acts as this identity. It connects when it has its first request. */
  public Admin(Identity identity) {
    this.identity = EnrolledIdentity.of(identity).current();
    this.link = KeyServerLink.of(this.identity);
  }

  /** Returns a join token for one use within an hour. */
  public String token(String name) {
    return token(name, Duration.ofHours(1), 1);
  }

  /** Returns a join token. Its secret is made here, and the key server is told only the hash. */
  public String token(String name, Duration ttl, int uses) {
    String parsed = Names.parse(name);
    JoinToken draft = JoinToken.generate(identity.keyServers(), link.roots().newest());
    call(Call.ADD_TOKEN, new Call.Grant(draft.hash(), parsed, ttl.toMillis(), uses));
    // The call may have brought a newer root.
    byte[] root = link.roots().newest().hash();
    return new JoinToken(draft.keyServers(), draft.greeter(), root, draft.secret()).encode();
  }

  /** Revokes a key or every key of a name, and returns the ids of all the keys that this covers. */
  public List<String> revoke(String nameOrKeyId) {
    Optional<KeyId> key = KeyId.parse(nameOrKeyId.strip());
    Call.Keys covered =
        key.isPresent()
            ? call(Call.REVOKE_KEYS, new Call.Revocation(List.of(key.get().toString()), false))
            : call(Call.REVOKE_NAME, new Call.Name(Names.parse(nameOrKeyId)));
    return covered.keys();
  }

  /** Revokes all that a peer knows to be revoked, which a restored key server may have lost. */
  public List<String> revokeAgain(ServerAnchor peer) {
    link.roots().merge(peer.roots());
    Revocations known = peer.revocations();
    if (known == null) {
      throw Disk.problem("that holds no revocations; give a peer's identity folder or an export");
    }
    List<String> keys = known.revoked().stream().map(KeyId::toString).toList();
    Set<String> covered = new TreeSet<>();
    for (int start = 0; start < keys.size(); start += Call.MAX_BATCH) {
      List<String> batch = keys.subList(start, Math.min(keys.size(), start + Call.MAX_BATCH));
      covered.addAll(call(Call.REVOKE_KEYS, new Call.Revocation(batch, true)).keys());
    }
    return List.copyOf(covered);
  }

  /** Gives a name a new sealing key, and returns its epoch. */
  public long rotateSealingKey(String name) {
    return call(Call.RESEAL, new Call.Name(Names.parse(name))).epoch();
  }

  /** Lists the keys of one name or, given null, of all. */
  public List<Call.Member> members(@Nullable String name) {
    String only = name == null ? "" : Names.parse(name);
    List<Call.Member> all = new ArrayList<>();
    List<Call.Member> page = call(Call.MEMBERS, new Call.MemberQuery(only, "", "")).members();
    while (all.addAll(page)) {
      Call.Member last = page.getLast();
      page = call(Call.MEMBERS, new Call.MemberQuery(only, last.name(), last.keyId())).members();
    }
    return all;
  }

  /** Lists the audit trail after an event's number, oldest first. */
  public List<Call.Event> audit(long after) {
    List<Call.Event> all = new ArrayList<>();
    long last = after;
    while (all.addAll(call(Call.AUDIT, new Call.AuditQuery(last)).events())) {
      last = all.getLast().number();
    }
    return all;
  }

  /** Returns the roots and the whole signed feed, with which receipts can be checked offline. */
  public TrustFile export() {
    Revocations list = new Revocations();
    List<byte[]> pages = new ArrayList<>();
    FeedPage page;
    do {
      FeedPosition at = list.position();
      byte[] signed = call(Call.FEED, new Call.FeedQuery(at.era(), at.number(), 0)).page();
      page = Waiting.result(() -> link.verified(roots -> FeedPage.verify(signed, roots)));
      list.apply(page);
      pages.add(signed);
    } while (!page.isLast());
    return new TrustFile(1, link.roots().encoded(), pages, null);
  }

  @Override
  public void close() {
    link.close();
  }

  private <Q, A> A call(Call<Q, A> call, Q body) {
    return Waiting.result(() -> link.replicas().call(call, body, Replicas.PATIENT));
  }
}
