package io.graphene.benchmarks.keyserver;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.ServerDirectory;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.KeyId;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/** Enrolled peers, each with its own key, folder and connection to the key server. */
final class Followers implements AutoCloseable {
  private static final Duration SETTLE = Duration.ofSeconds(1);

  private final Admin admin;
  private final List<ServerDirectory> peers;
  private final Set<Integer> unaware = ConcurrentHashMap.newKeySet();
  private final Semaphore told = new Semaphore(0);
  private volatile KeyId victim = new KeyId(0, 0);

  Followers(Admin admin, List<EnrolledIdentity> identities) {
    this.admin = admin;
    this.peers = identities.stream().map(Followers::connect).toList();
    IntStream.range(0, peers.size()).forEach(i -> peers.get(i).onRevocation(() -> check(i)));
  }

  private static ServerDirectory connect(EnrolledIdentity identity) {
    ServerDirectory directory = ServerDirectory.open(identity, Resolver.SYSTEM);
    directory.started().join();
    return directory;
  }

  /** Returns the time from the admin's request until every peer refuses the key. */
  Duration timeToRevoke(KeyId key) throws InterruptedException {
    Thread.sleep(SETTLE.toMillis());
    victim = key;
    IntStream.range(0, peers.size()).forEach(unaware::add);
    long start = System.nanoTime();
    admin.revoke(key.toString());
    if (!told.tryAcquire(peers.size(), 30, SECONDS)) {
      throw new IllegalStateException(unaware.size() + " peers never heard of the revocation");
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }

  @Override
  public void close() {
    peers.forEach(ServerDirectory::close);
  }

  private void check(int peer) {
    try {
      peers.get(peer).checkStanding(victim);
    } catch (GrapheneException e) {
      if (e.reason() == Reason.REVOKED && unaware.remove(peer)) {
        told.release();
      }
    }
  }
}
