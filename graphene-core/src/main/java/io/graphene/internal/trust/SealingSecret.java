package io.graphene.internal.trust;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.X25519Key;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The private half of one epoch of a name's sealing key, as it is sent and stored. */
public record SealingSecret(long epoch, byte[] secret) {
  /** How many epochs are kept, so that a client with an older one still gets in. */
  public static final int KEPT = 4;

  /** Returns the newest {@link #KEPT} epochs of both lists, newest first. */
  public static List<SealingSecret> merge(List<SealingSecret> fresh, List<SealingSecret> known) {
    Map<Long, SealingSecret> byEpoch = new TreeMap<>(Comparator.reverseOrder());
    Stream.concat(known.stream(), fresh.stream()).forEach(each -> byEpoch.put(each.epoch, each));
    return byEpoch.values().stream().limit(KEPT).toList();
  }

  /** Returns the key pair. */
  public X25519Key key() {
    return X25519Key.of(new Secret(secret.clone()));
  }
}
