package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.files.Disk;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.SealingKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.event.Level;

/** A directory that follows a key server, and works on from its folder while that is away. */
public final class ServerDirectory implements KeyDirectory {
  private static final Executor WATCH =
      CompletableFuture.delayedExecutor(500, MILLISECONDS, Background.DISK);
  private static final ThrottledLog LOG = new ThrottledLog(ServerDirectory.class);

  private final IdentityFolder folder;
  private final FolderCache disk;
  private final KeyServerLink link;
  private final FeedFollower feed;
  private final Records records;
  private final SealingKeys sealingKeys;
  private final OwnSealingKeys ownSealingKeys;
  private volatile Credentials self;
  private volatile boolean closed;
  private volatile String lastComplaint = "";

  private ServerDirectory(EnrolledIdentity identity, Resolver resolver) {
    FolderCache cache = new FolderCache(identity.folder());
    folder = identity.folder();
    self = identity.credentials();
    disk = cache;
    link =
        new KeyServerLink(
            this::self,
            identity.roots(),
            identity.keyServers(),
            resolver,
            roots -> Background.DISK.execute(() -> cache.saveRoots(roots)));
    feed = new FeedFollower(link, disk, identity.stalenessLimit());
    records = new Records(link, disk);
    sealingKeys = new SealingKeys(link, disk, feed);
    ownSealingKeys = new OwnSealingKeys(link, disk);
  }

  /** Reads the identity's cache, and starts following its key server. */
  public static ServerDirectory open(EnrolledIdentity identity, Resolver resolver) {
    // The identity may have been loaded long ago, and the key server may refuse its key by now.
    ServerDirectory directory = new ServerDirectory(identity.current(), resolver);
    directory.watchFolder();
    directory.feed.onNews(directory::fetchAnnouncedSealingKey);
    directory.feed.start(resolver);
    return directory;
  }

  /** Completes when the directory has caught up, or has stopped waiting for the key server. */
  public CompletableFuture<Void> started() {
    return feed.started().copy();
  }

  @Override
  public Credentials self() {
    return self;
  }

  @Override
  public CompletableFuture<KeyRecord> record(KeyId key) {
    return feed.started()
        .thenCompose(started -> {
          feed.revocations().checkCurrent(key);
          feed.checkFresh();
          return records.find(key);
        });
  }

  @Override
  public CompletableFuture<SealingKey> sealingKey(String name) {
    return feed.started()
        .thenCompose(started -> {
          checkStanding(self.record().id());
          return sealingKeys.find(name);
        });
  }

  @Override
  public void doubtSealingKey(String name) {
    sealingKeys.doubt(name);
  }

  @Override
  public CompletableFuture<X25519Key> sealingSecret(long epoch) {
    return ownSealingKeys.find(epoch);
  }

  @Override
  public void checkStanding(KeyId key) {
    feed.revocations().checkNotRevoked(key);
    feed.checkFresh();
  }

  @Override
  public Optional<Duration> revocationAge() {
    return Optional.of(feed.age());
  }

  @Override
  public void onRevocation(Runnable listener) {
    feed.onNews(listener);
  }

  @Override
  public void close() {
    closed = true;
    feed.close();
    link.close();
    disk.close();
  }

  /** Fetches it now, since the key server may be down by the time that a client uses it. */
  private void fetchAnnouncedSealingKey() {
    long epoch = feed.revocations().sealingEpoch(self.record().name());
    if (epoch != 0) {
      var _ = ownSealingKeys.find(epoch);
    }
  }

  private void watchFolder() {
    if (closed) {
      return;
    }
    var _ =
        completedFuture(folder)
            .thenCompose(this::pickUpRotation)
            .whenComplete((done, failure) -> {
              String complaint = failure == null ? "" : Failures.typed(failure).getMessage();
              if (failure != null && !closed && !complaint.equals(lastComplaint)) {
                LOG.log(Level.WARN, () -> "the present key stays in use: " + complaint);
              }
              lastComplaint = complaint;
              WATCH.execute(this::watchFolder);
            });
  }

  private CompletableFuture<Void> pickUpRotation(IdentityFolder files) {
    if (Arrays.equals(files.manifest().record(), self.record().encode())) {
      return completedFuture(null);
    }
    Credentials next = files.credentials();
    if (!next.record().name().equals(self.record().name())) {
      throw Disk.problem(files.path() + " now holds another name, which takes a restart");
    }
    return link.verified(roots -> roots.check(next.record()))
        .thenAccept(record -> {
          self = next;
          LOG.log(Level.INFO, () -> "now using key " + record.id());
        });
  }
}
