package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.TrustAnchor;
import io.graphene.internal.files.Disk;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Key records and sealing keys that are trusted because they are listed. */
public final class Pins implements Anchor {
  private final Map<KeyId, Member> members = new LinkedHashMap<>();
  private final Map<String, SealingKey> sealingKeys = new HashMap<>();
  private final Set<String> divided = new HashSet<>();

  /** The public half of a pinned identity. */
  public record Member(KeyRecord record, byte[] sealingKey) {}

  /** Pins these members. */
  public Pins(List<Member> listed) {
    for (Member member : listed) {
      String name = member.record.name();
      Member twin = members.put(member.record.id(), member);
      if (twin != null && !twin.record.name().equals(name)) {
        throw Disk.problem(
            "key %s is pinned as both %s and %s; give each name a key of its own"
                .formatted(member.record.id(), twin.record.name(), name));
      }
      SealingKey other =
          sealingKeys.put(name, new SealingKey(name, PinnedIdentity.EPOCH, member.sealingKey));
      if (other != null && !Arrays.equals(other.publicValue(), member.sealingKey)) {
        divided.add(name);
      }
    }
  }

  /** See {@link TrustAnchor#pinning}. */
  public static Pins of(List<Identity> identities) {
    return new Pins(identities.stream().map(each -> PinnedIdentity.of(each).pin()).toList());
  }

  /** Returns the members, in the order that they were listed. */
  public List<Member> members() {
    return List.copyOf(members.values());
  }

  /** Returns the records by key id. */
  public Map<KeyId, KeyRecord> records() {
    return members.values().stream()
        .collect(Collectors.toMap(member -> member.record.id(), Member::record));
  }

  /** Returns the sealing keys by name. */
  public Map<String, SealingKey> sealingKeys() {
    return Collections.unmodifiableMap(sealingKeys);
  }

  /** Returns whether a name's members differ in their sealing keys, so that it cannot be called. */
  public boolean isDivided(String name) {
    return divided.contains(name);
  }

  @Override
  public void check(KeyRecord record) {
    Member pinned = members.get(record.id());
    if (pinned == null || !Arrays.equals(pinned.record.encode(), record.encode())) {
      throw new GrapheneException(Reason.UNKNOWN_KEY, record.peer() + " is not pinned");
    }
  }

  @Override
  public Receipt.Revocation revocationOf(KeyId key) {
    return Receipt.Revocation.NOT_CHECKED;
  }
}
