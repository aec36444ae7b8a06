package io.graphene.cli.service;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Something that listens until it is told to stop.
 *
 * @param <C> the command that started it
 * @param ready whether new work should be sent here. It must not block.
 * @param shutdown drains for at most the given time, then stops and frees everything
 * @param reloadable the keys that {@code reconfigure} applies. Any other needs a restart.
 * @param reconfigure takes a newly read command's values: all of them or, if it throws, none
 */
public record Service<C>(
    InetSocketAddress address,
    BooleanSupplier ready,
    Consumer<Duration> shutdown,
    Set<String> reloadable,
    Consumer<C> reconfigure) {

  /** Creates a service that has nothing of its own to reload. */
  public Service(InetSocketAddress address, BooleanSupplier ready, Consumer<Duration> shutdown) {
    this(address, ready, shutdown, Set.of(), next -> {});
  }
}
