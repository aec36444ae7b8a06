package io.graphene.benchmarks.keyserver;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.cks.ServerFolder;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.SealingSecret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Measures a key server in its own process, on SQLite, and prints Markdown. Its optional arguments
 * are the larger count of keys and the count of peers.
 */
public final class Main {
  private static final int NAMES = 1000;
  private static final int ROUNDS = 10;

  private record Member(Credentials keys, List<SealingSecret> secrets) {}

  private Main() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int keys = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
    int peers = args.length > 1 ? Integer.parseInt(args[1]) : 1000;
    try (Scratch scratch = new Scratch()) {
      measure(scratch.path(), keys, peers);
    }
  }

  private static void measure(Path dir, int most, int peers)
      throws IOException, InterruptedException {
    ServerFolder folder = new ServerFolder(dir.resolve("cks"));
    folder.init(List.of(new Address("127.0.0.1", 0)), null, Suite.DEFAULT);
    Table table =
        new Table(
            "Keys",
            "Database, MB",
            "Start-up, s",
            "Lookups/s, 1 a request",
            "Lookups/s, 128 a request");
    List<String> ids = new ArrayList<>();
    List<Member> peerKeys = new ArrayList<>();
    for (int size : List.of(most / 10, most)) {
      register(folder, ids, size, peerKeys, peers);
      double megabytes = Files.size(folder.path().resolve("keys.db")) / 1e6;
      long start = System.nanoTime();
      try (Child server =
          Child.java(io.graphene.cli.Main.class, "cks", "run", "--dir", folder.path().toString())) {
        server.awaitListening();
        double startUp = (System.nanoTime() - start) / 1e9;
        EnrolledIdentity admin = EnrolledIdentity.of(Identity.load(folder.adminFolder()));
        try (LookupLoad load = new LookupLoad(admin, ids)) {
          load.perSecond(1, Duration.ofSeconds(7));
          double single = load.perSecond(1, Duration.ofSeconds(5));
          load.perSecond(Call.MAX_BATCH, Duration.ofSeconds(2));
          double batched = load.perSecond(Call.MAX_BATCH, Duration.ofSeconds(3));
          table.row(
              Table.number(size),
              Table.number(megabytes),
              Table.number(startUp),
              Table.number(single),
              Table.number(batched));
        }
        if (size == most) {
          System.out.println(Machine.describe() + "\n\n" + table);
          List<EnrolledIdentity> identities =
              peerKeys.stream().map(keys -> store(keys, admin, dir)).toList();
          System.out.println(revocations(admin, identities, ids.subList(size - ROUNDS, size)));
        }
      }
    }
  }

  /** Registers keys by the key server's own rules, but in one transaction, and keeps the first. */
  private static void register(
      ServerFolder folder, List<String> ids, int total, List<Member> kept, int keep) {
    try (Store store = folder.openStore(Clock.systemUTC())) {
      store.change(change -> {
        while (ids.size() < total) {
          List<SigningKey> keys = Credentials.generateKeys(Suite.DEFAULT);
          String name = "service-" + ids.size() % NAMES;
          KeyRecord record =
              change.admissions().add(name, Role.MEMBER, Signatures.publicHalves(keys));
          ids.add(record.id().toString());
          if (kept.size() < keep) {
            kept.add(new Member(new Credentials(record, keys), change.sealingSecrets(name)));
          }
        }
        return true;
      });
    }
  }

  /** Gives a peer the folder that enrolling would have. */
  private static EnrolledIdentity store(Member peer, EnrolledIdentity admin, Path dir) {
    IdentityFolder folder = new IdentityFolder(dir.resolve(peer.keys.record().id().toString()));
    folder.saveRoots(admin.roots());
    folder.saveSealingSecrets(peer.secrets);
    folder.saveCredentials(peer.keys, admin.folder().manifest().keyServers(), "");
    return EnrolledIdentity.of(folder.load());
  }

  private static String revocations(
      Identity operator, List<EnrolledIdentity> identities, List<String> victims)
      throws InterruptedException {
    List<Double> millis = new ArrayList<>();
    try (Admin admin = new Admin(operator);
        Followers peers = new Followers(admin, identities)) {
      for (String victim : victims) {
        millis.add(peers.timeToRevoke(KeyId.require(victim)).toNanos() / 1e6);
      }
    }
    double first = millis.get(0);
    Collections.sort(millis);
    return new Table(
            "Peers", "Revocations", "Until the last peer knows, ms: first", "median", "worst")
        .row(
            Table.number(identities.size()),
            millis.size(),
            Table.number(first),
            Table.number(millis.get(millis.size() / 2)),
            Table.number(millis.getLast()))
        .toString();
  }
}
