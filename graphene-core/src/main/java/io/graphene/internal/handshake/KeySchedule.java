package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.List;

/** The secrets that a session starts from, one of each kind for each layer. */
record KeySchedule(List<Secret> chains, List<Secret> saltKeys) {
  private static final int KEY = 32;

  /** Derives them from Noise's two keys and each other exchange's secret, and erases those. */
  static KeySchedule derive(SuiteSpec suite, byte[] hash, List<Secret> noise, List<Secret> shared) {
    List<Secret> inputs = new ArrayList<>(noise);
    inputs.addAll(shared);
    List<Secret> gifts = suite.isDiverse() ? gifts(suite, hash, noise, shared) : List.of();
    List<Secret> chains = new ArrayList<>();
    List<Secret> saltKeys = new ArrayList<>();
    for (int layer = 0; layer < suite.layers().size(); layer++) {
      List<Secret> parts = suite.isDiverse() ? portions(gifts, layer) : inputs;
      byte[] info = Writer.labelled("graphene session").number(layer).toArray();
      try (Secret input = Secret.join(parts);
          Secret secret = suite.layers().get(layer).hash().hkdf(hash, input, info, 2 * KEY)) {
        chains.add(secret.part(0, KEY));
        saltKeys.add(secret.part(KEY, KEY));
      }
      parts.forEach(Secret::close);
    }
    inputs.forEach(Secret::close);
    gifts.forEach(Secret::close);
    return new KeySchedule(List.copyOf(chains), List.copyOf(saltKeys));
  }

  /**
   * Has each family stretch its own secret, with its own hash, into a portion for every layer. So
   * every layer depends on every exchange, yet a hash that leaks its input gives away nothing that
   * another layer uses.
   */
  private static List<Secret> gifts(
      SuiteSpec suite, byte[] hash, List<Secret> noise, List<Secret> shared) {
    int families = suite.layers().size();
    List<Secret> gifts = new ArrayList<>();
    for (int family = 0; family < families; family++) {
      byte[] info = Writer.labelled("graphene family").number(family).toArray();
      try (Secret own = Secret.join(family == 0 ? noise : List.of(shared.get(family - 1)))) {
        gifts.add(suite.layers().get(family).hash().hkdf(hash, own, info, families * KEY));
      }
    }
    return gifts;
  }

  private static List<Secret> portions(List<Secret> gifts, int layer) {
    return gifts.stream().map(gift -> gift.part(layer * KEY, KEY)).toList();
  }
}
