package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.Greeter;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Root;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.trust.SealingKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One caller's connection to its key server, which follows the server's root as it rotates. */
public final class KeyServerLink implements AutoCloseable {
  private final Replicas replicas;
  private final Resolver resolver;
  private final Consumer<Roots> onNewRoots;
  private volatile Roots roots;
  private @Nullable CompletableFuture<Roots> refreshing;

  KeyServerLink(
      Supplier<Credentials> caller,
      Roots roots,
      List<Address> addresses,
      Resolver resolver,
      Consumer<Roots> onNewRoots) {
    this.roots = roots;
    this.resolver = resolver;
    this.onNewRoots = onNewRoots;
    KeyDirectory directory = new ChannelDirectory(caller, this::sealingKey, this::serverRecord);
    // Rotation changes neither side's diversity, so the suite holds for good.
    SuiteSpec suite = roots.newest().channelSuite(caller.get().record().keys());
    this.replicas = new Replicas(addresses, directory, suite, resolver);
  }

  /** Returns a link for an identity, which stores nothing in its folder. */
  public static KeyServerLink of(EnrolledIdentity identity) {
    return new KeyServerLink(
        identity::credentials, identity.roots(), identity.keyServers(), Resolver.SYSTEM, any -> {});
  }

  /** Asks the greeter for the roots, as nobody in particular. The caller must check them. */
  static CompletableFuture<Roots> askForRoots(
      Greeter greeter, List<Address> addresses, Resolver resolver) {
    Credentials nobody = Credentials.newcomer(Credentials.generateKeys(Suite.DEFAULT));
    KeyDirectory directory =
        new ChannelDirectory(
            () -> nobody,
            () -> new SealingKey(Names.KEY_SERVER, Greeter.EPOCH, greeter.sealingKey()),
            key ->
                completedFuture(key)
                    .thenApply(id -> ChannelDirectory.expect(greeter.record(), id)));
    Replicas greeters = new Replicas(addresses, directory, SuiteSpec.DEFAULT, resolver);
    return greeters
        .call(Call.ROOTS, new Call.Nothing(), Replicas.TIMEOUT)
        .whenComplete((chain, failure) -> {
          var _ = greeters.stop();
        })
        .thenApply(chain -> Roots.decode(chain.roots()));
  }

  /** Returns the newest roots known. */
  public Roots roots() {
    return roots;
  }

  /** Makes a call. It fails with the server's refusal, or {@link Reason#KEY_SERVER_UNAVAILABLE}. */
  public <Q, A> CompletableFuture<A> call(Call<Q, A> call, Q body) {
    return replicas.call(call, body, Replicas.TIMEOUT);
  }

  /** Checks a signature. If that fails, the root may have rotated, so it asks and checks again. */
  public <T> CompletableFuture<T> verified(Function<Roots, T> check) {
    try {
      return completedFuture(check.apply(roots));
    } catch (GrapheneException e) {
      return refreshRoots().thenApply(check);
    }
  }

  Replicas replicas() {
    return replicas;
  }

  /** Asks for roots newer than those known. */
  synchronized CompletableFuture<Roots> refreshRoots() {
    if (refreshing == null || refreshing.isDone()) {
      refreshing =
          completedFuture(roots.newest().greeter())
              .thenComposeAsync(
                  greeter -> askForRoots(greeter, replicas.inOrder(), resolver), Background.WORK)
              .thenApply(this::adopt);
    }
    return refreshing;
  }

  @Override
  public void close() {
    replicas.close();
  }

  private Roots adopt(Roots offered) {
    Roots merged = roots.merge(offered);
    if (merged.newest().generation() > roots.newest().generation()) {
      roots = merged;
      onNewRoots.accept(merged);
    }
    return merged;
  }

  private SealingKey sealingKey() {
    Root root = roots.newest();
    return new SealingKey(Names.KEY_SERVER, root.generation(), root.sealingKey());
  }

  private CompletableFuture<KeyRecord> serverRecord(KeyId answered) {
    return verified(known -> ChannelDirectory.expect(known.newest().record(), answered));
  }
}
