package io.graphene.cli.service;

import io.graphene.EventListener;
import io.graphene.internal.trust.KeyDirectory;
import java.util.function.DoubleSupplier;

/**
 * Where a service publishes its figures. Names are dotted and get the prefix {@code graphene}.
 * Suppliers are read at each scrape, on another thread.
 */
public interface Metrics {
  /** Publishes nothing and costs nothing, for a service with no {@code --status}. */
  Metrics NONE = new Metrics() {};

  /** Returns a listener that counts handshakes, reconnections, calls and connections. */
  default EventListener events() {
    return EventListener.NONE;
  }

  /** Publishes a value that goes up and down. Tags come in pairs: name, value. */
  default void gauge(String name, String help, DoubleSupplier value, String... tags) {}

  /** Publishes a count that only goes up. */
  default void counter(String name, String help, DoubleSupplier value, String... tags) {}

  /** Publishes the age of a directory's list of revocations, if it follows one. */
  default void revocationAge(KeyDirectory directory) {
    gauge(
        "revocation.age.seconds",
        "Age of the list of revocations, or NaN with pinned keys",
        () -> directory.revocationAge().map(age -> age.toMillis() / 1e3).orElse(Double.NaN));
  }
}
