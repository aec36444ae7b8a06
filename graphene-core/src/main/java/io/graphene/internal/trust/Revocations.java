package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** All that the feed has said so far. It forgets nothing, and is safe for many threads. */
public final class Revocations {
  private final Set<KeyId> revoked = ConcurrentHashMap.newKeySet();
  private final Set<KeyId> retired = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> epochs = new ConcurrentHashMap<>();
  private final FeedPosition start;
  private volatile FeedPosition position;

  /** Creates a list that has heard nothing. */
  public Revocations() {
    this(FeedPosition.start(0));
  }

  /** Creates a list for only what follows a place in the feed. */
  public Revocations(FeedPosition start) {
    this.start = start;
    this.position = start;
  }

  /**
   * Takes the page that follows on from here, or the first page of a later era.
   *
   * @throws GrapheneException with {@link Reason#STALE_TRUST} if it is any other page
   */
  public synchronized void apply(FeedPage page) {
    FeedPosition from = page.from();
    boolean newEra = from.era() > position.era() && from.equals(FeedPosition.start(from.era()));
    if (!newEra && !from.equals(position)) {
      throw new GrapheneException(
          Reason.STALE_TRUST,
          "the key server's list of revocations went backwards or was rewritten; if its database"
              + " was restored, run `graphene cks recover` there");
    }
    for (FeedEntry entry : page.entries()) {
      learn(entry);
      from = from.after(entry);
    }
    position = from;
  }

  /** Takes what an entry says, wherever it stands in the feed. */
  public void learn(FeedEntry entry) {
    if (entry instanceof FeedEntry.Revoked each) {
      revoked.add(each.key());
    } else if (entry instanceof FeedEntry.Retired each) {
      retired.add(each.key());
    } else if (entry instanceof FeedEntry.Resealed each) {
      epochs.merge(each.name(), each.epoch(), Math::max);
    }
  }

  /** Adds what another follower of the same feed knows. */
  public synchronized void absorb(Revocations other) {
    // First, since the other list may grow meanwhile.
    FeedPosition theirs = other.position;
    revoked.addAll(other.revoked);
    retired.addAll(other.retired);
    other.epochs.forEach((name, epoch) -> epochs.merge(name, epoch, Math::max));
    advanceTo(theirs);
  }

  /** Returns whether the feed has moved since the place where this list starts. */
  public boolean hasNews() {
    return !position.equals(start);
  }

  public FeedPosition position() {
    return position;
  }

  /** Returns a view of the revoked keys. */
  public Set<KeyId> revoked() {
    return Collections.unmodifiableSet(revoked);
  }

  /** Returns the newest epoch that was announced for a name's sealing key, or 0. */
  public long sealingEpoch(String name) {
    return epochs.getOrDefault(name, 0L);
  }

  /** Fails with {@link Reason#REVOKED} if the key's sessions must end. */
  public void checkNotRevoked(KeyId key) {
    if (revoked.contains(key)) {
      throw refusal(key);
    }
  }

  /** Fails with {@link Reason#REVOKED} if the key may start no session. */
  public void checkCurrent(KeyId key) {
    checkNotRevoked(key);
    if (retired.contains(key)) {
      throw replaced(key);
    }
  }

  /** Returns the failure for a retired key. */
  public static GrapheneException replaced(KeyId key) {
    return new GrapheneException(
        Reason.REVOKED, "key " + key + " was replaced by rotation; use the key that replaced it");
  }

  /** Returns the failure for a revoked key. */
  public static GrapheneException refusal(KeyId key) {
    return new GrapheneException(
        Reason.REVOKED, "key " + key + " has been revoked; its holder must enrol a new one");
  }

  FeedPosition start() {
    return start;
  }

  synchronized void advanceTo(FeedPosition place) {
    if (place.isAhead(position)) {
      position = place;
    }
  }

  Set<KeyId> retired() {
    return Collections.unmodifiableSet(retired);
  }

  Map<String, Long> sealingEpochs() {
    return Map.copyOf(epochs);
  }

  long size() {
    return (long) revoked.size() + retired.size() + epochs.size();
  }
}
