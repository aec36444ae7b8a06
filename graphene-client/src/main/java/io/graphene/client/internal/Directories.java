package io.graphene.client.internal;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.TrustAnchor;
import io.graphene.client.internal.directory.ServerDirectory;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.files.Disk;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.PinnedDirectory;
import io.graphene.internal.trust.PinnedIdentity;
import io.graphene.internal.trust.Pins;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Picks the directory that suits an identity. */
public final class Directories {
  private Directories() {}

  /** Opens a directory as below, for an identity that must have the root keys for these suites. */
  public static KeyDirectory open(
      Identity identity, @Nullable TrustAnchor pins, Collection<SuiteSpec> suites) {
    KeyDirectory directory = open(identity, pins);
    try {
      KeyRecord self = directory.self().record();
      suites.forEach(suite -> suite.checkRootKeys(self.name(), self.keys()));
      return directory;
    } catch (GrapheneException e) {
      directory.close();
      throw e;
    }
  }

  /** Opens a directory, which the caller must close. */
  public static KeyDirectory open(Identity identity, @Nullable TrustAnchor pins) {
    if (pins == null) {
      return ServerDirectory.open(EnrolledIdentity.of(identity), Resolver.SYSTEM);
    }
    if (!(pins instanceof Pins pinned)) {
      throw Disk.problem(
          "a key server's trust anchor is not a list of pinned keys; an enrolled identity needs"
              + " neither");
    }
    return new PinnedDirectory(PinnedIdentity.of(identity), pinned);
  }

  /** Closes a directory when its last user has gone, and waits for that unless on an event loop. */
  public static void closeAfter(CompletableFuture<Void> gone, KeyDirectory directory) {
    if (Transport.onEventLoop()) {
      var _ = gone.thenRunAsync(directory::close);
    } else {
      gone.join();
      directory.close();
    }
  }
}
