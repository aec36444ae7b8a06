package io.graphene.cks;

import static java.util.stream.Collectors.toSet;

import io.graphene.EventListener;
import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.cks.internal.serve.Handlers;
import io.graphene.cks.internal.serve.Replica;
import io.graphene.cks.internal.serve.StoreDirectory;
import io.graphene.cks.internal.store.Database;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.internal.InstanceRuntime;
import io.graphene.internal.call.Workers;
import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One running replica of the central key server. */
public final class KeyServer implements AutoCloseable {
  private static final int QUEUE = 20_000;
  private static final int OUTSIDER_THREADS = 2;

  // Every call is safe to repeat elsewhere, so nothing is worth a long wait.
  private static final Duration LONGEST_DRAIN = Duration.ofSeconds(2);

  private final ServerFolder folder;
  private final Store store;
  private final Replica replica;
  private final ExecutorService blocking;
  private final ExecutorService outsiders =
      Workers.pool("graphene-outsiders", OUTSIDER_THREADS, QUEUE);
  private final InstanceRuntime runtime;

  /**
   * How a replica runs.
   *
   * @param listen if null, the port that peers were told: on loopback if that is where they were
   *     sent, and otherwise on every interface
   * @param rotationGrace how long a key that was rotated away may still start sessions
   */
  public record Settings(
      @Nullable Address listen, Duration rotationGrace, EventListener events, Clock clock) {
    /** The defaults. */
    public static final Settings DEFAULT =
        new Settings(null, Duration.ofMinutes(5), EventListener.NONE, Clock.systemUTC());

    /** Returns a copy that listens at this address. */
    public Settings at(@Nullable Address address) {
      return new Settings(address, rotationGrace, events, clock);
    }

    /** Returns a copy that reports to this listener. */
    public Settings reportingTo(EventListener listener) {
      return new Settings(listen, rotationGrace, listener, clock);
    }
  }

  private KeyServer(ServerFolder folder, Store store, Settings settings) {
    this.folder = folder;
    this.store = store;
    this.replica = new Replica(store, settings.clock);
    this.blocking = Workers.pool("graphene-store", Database.CONNECTIONS - OUTSIDER_THREADS, QUEUE);
    StoreDirectory directory = new StoreDirectory(store, replica, blocking);
    int families = Families.count(store.head().rootKeys().roots().newest().keys());
    Set<SuiteSpec> suites =
        IntStream.rangeClosed(1, families).mapToObj(Families::suiteOf).collect(toSet());
    Admission admission = new Admission(name -> true, suites, true, true);
    try {
      replica.start();
      this.runtime =
          new InstanceRuntime(
              directory,
              settings.clock,
              new InstanceSettings(
                  admission,
                  Delegation.MAX_LIFETIME,
                  Limits.DEFAULT_MAX_BODY,
                  InstanceSettings.DEFAULT_MAX_SESSIONS,
                  Budget.defaultLimit(),
                  settings.events),
              new Handlers(store, replica, blocking, outsiders, settings.rotationGrace).routes(),
              settings.listen == null ? folder.defaultListenAddress() : settings.listen,
              Transport.defaultThreads(),
              false);
    } catch (RuntimeException e) {
      replica.close();
      throw e;
    }
    runtime.readyWhen(replica::isFresh);
  }

  /** Sets up a new key server on SQLite in a folder, and starts it on a free loopback port. */
  public static KeyServer startNew(Path folder) {
    new ServerFolder(folder).init(List.of(new Address("127.0.0.1", 0)), null, Suite.DEFAULT);
    return start(folder, Settings.DEFAULT);
  }

  /** Starts the key server that was set up in a folder, and returns once it listens. */
  public static KeyServer start(Path path, Settings settings) {
    ServerFolder folder = new ServerFolder(path);
    Store store = folder.openStore(settings.clock);
    KeyServer server;
    try {
      server = new KeyServer(folder, store, settings);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
    try {
      folder.notePort(server.address().getPort());
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  public InetSocketAddress address() {
    return runtime.address();
  }

  public ServerFolder folder() {
    return folder;
  }

  /** Returns a client that acts as the admin in this server's folder. The caller must close it. */
  public Admin admin() {
    return new Admin(Identity.load(folder.adminFolder()));
  }

  /** Enrols a new member of a name into a folder, with a token of its own. */
  public Identity enrol(String name, Path identityFolder) {
    try (Admin admin = admin()) {
      return Enrolment.enrol(identityFolder, admin.token(name));
    }
  }

  /** Returns false while it drains, or cannot read its database. */
  public boolean isReady() {
    return runtime.isReady();
  }

  /** Returns how many sessions it holds. */
  public int sessions() {
    return runtime.sessions();
  }

  /** Returns how many peers are waiting for news of revocations. */
  public int followers() {
    return replica.followers();
  }

  /** Lets the calls in flight finish, for at most this long, and stops. */
  public void shutdown(Duration grace) {
    replica.close();
    runtime.shutdown(Collections.min(List.of(grace, LONGEST_DRAIN)));
    blocking.shutdown();
    outsiders.shutdown();
    store.close();
  }

  /** Stops at once. */
  @Override
  public void close() {
    shutdown(Duration.ZERO);
  }
}
