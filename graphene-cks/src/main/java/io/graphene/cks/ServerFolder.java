package io.graphene.cks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.cks.internal.store.Backup;
import io.graphene.cks.internal.store.Database;
import io.graphene.cks.internal.store.Store;
import io.graphene.cks.internal.store.Vault;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.trust.TrustFile;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key server's folder, and what its operator does there. Only replicas need to be running. */
public record ServerFolder(Path path) {
  private static final String OWN_DATABASE = "keys.db";

  /**
   * The content of {@code cks.json}.
   *
   * @param addresses where peers reach the key server
   * @param database a JDBC URL; a path for SQLite is relative to the folder
   */
  private record Config(int format, List<String> addresses, String database) {}

  /** Returns the folder of the first admin identity. */
  public Path adminFolder() {
    return path.resolve("admin");
  }

  /** Returns the file with which anyone can verify receipts. */
  public Path trustFile() {
    return path.resolve("trust.json");
  }

  /**
   * Makes a new key server, with its admin identity and trust file.
   *
   * @param database a JDBC URL, or null for SQLite in this folder
   */
  public void init(List<Address> addresses, @Nullable String database, Suite suite) {
    if (addresses.isEmpty() || addresses.size() > JoinToken.MAX_ADDRESSES) {
      throw new IllegalArgumentException(
          "give from 1 to " + JoinToken.MAX_ADDRESSES + " addresses");
    }
    Config config = config(addresses.stream().map(Address::toString).toList(), database);
    populate(
        config,
        Secret.randomBytes(Vault.KEY_SIZE),
        (store, vault) -> {
          store.database().create();
          store.create((SuiteSpec) suite, change -> true);
        });
  }

  /**
   * Makes a key server from a backup, with a new admin identity. Peers come back to it by
   * themselves.
   *
   * @param masterKey a file, if the backup was made without its master key
   */
  public void restore(Path file, @Nullable String database, @Nullable Path masterKey) {
    Backup backup = Backup.check(file);
    byte[] key = masterKey == null ? backup.header().masterKey() : readMasterKey(masterKey);
    if (key.length == 0) {
      throw Disk.problem(file + " was made without the master key; give it with --master-key");
    }
    populate(
        config(backup.header().addresses(), database),
        key,
        (store, vault) -> {
          backup.restore(store.database(), vault);
          beginEra(store);
        });
  }

  /** Writes a backup to a new file, while replicas run or not. */
  public void backUp(Path file, boolean withMasterKey) {
    try (Store store = openStore(Clock.systemUTC())) {
      // A backup of keys that the master key does not open would be no backup.
      store.head();
      byte[] key = withMasterKey ? readMasterKey(masterKeyFile()) : new byte[0];
      Backup.write(file, store.database(), config().addresses, key);
    }
  }

  /** Replaces the key server's root, and returns its generation. Replicas and peers follow. */
  public int rotateRoot() {
    try (Store store = openStore(Clock.systemUTC())) {
      Roots roots = store.rotateRoot();
      TrustFile.of(roots).write(trustFile());
      IdentityFolder admin = new IdentityFolder(adminFolder());
      if (admin.exists()) {
        admin.saveRoots(roots);
      }
      return roots.newest().generation();
    }
  }

  /** Makes peers accept a database that was rolled back by some means other than a restore. */
  public void recover() {
    try (Store store = openStore(Clock.systemUTC())) {
      beginEra(store);
    }
  }

  /** Makes another admin identity. */
  public Identity addAdmin(Path folder) {
    try (Store store = openStore(Clock.systemUTC())) {
      return addAdmin(store, new IdentityFolder(folder), config().addresses);
    }
  }

  /** Opens the store, which the caller must close. */
  public Store openStore(Clock clock) {
    Config config = config();
    Vault vault = new Vault(new Secret(readMasterKey(masterKeyFile())));
    Database database = new Database(urlOf(config));
    try {
      database.upgrade();
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
    return new Store(database, vault, clock);
  }

  Address defaultListenAddress() {
    Address told = Address.parse(config().addresses.get(0));
    InetAddress number = NetUtil.createInetAddressFromIpAddressString(told.host());
    boolean local = number == null ? told.host().equals("localhost") : number.isLoopbackAddress();
    return local ? told : new Address("0.0.0.0", told.port());
  }

  /** Settles on the port of the first run, if the address was given with port 0. */
  void notePort(int port) {
    Config config = config();
    List<String> settled =
        config.addresses.stream().map(each -> each.replaceFirst(":0$", ":" + port)).toList();
    if (settled.equals(config.addresses)) {
      return;
    }
    IdentityFolder admin = new IdentityFolder(adminFolder());
    if (admin.exists()) {
      admin.saveCredentials(admin.credentials(), settled, "");
    }
    Disk.replace(configFile(), Json.pretty(new Config(1, settled, config.database)));
  }

  /** Fills the folder around a database. If the database cannot be filled, nothing is left. */
  private void populate(Config config, byte[] masterKey, BiConsumer<Store, Vault> fill) {
    Optional<Path> sqlite = sqliteFile(config);
    List<Path> own = List.of(configFile(), masterKeyFile(), adminFolder(), trustFile());
    Optional<Path> taken =
        Stream.concat(own.stream(), sqlite.stream()).filter(Files::exists).findFirst();
    if (taken.isPresent()) {
      throw Disk.problem(
          taken.get() + " already exists and is never overwritten; choose an empty folder");
    }
    Deque<Path> made = new ArrayDeque<>(Files.exists(path) ? List.of() : List.of(path));
    Vault vault = new Vault(new Secret(masterKey.clone()));
    try {
      // First, so that the database never holds keys whose master key is not on the disk.
      Disk.create(
          masterKeyFile(), (Base64.getEncoder().encodeToString(masterKey) + "\n").getBytes(UTF_8));
      made.push(masterKeyFile());
      if (sqlite.isPresent()) {
        Disk.create(sqlite.get(), new byte[0]);
        made.push(sqlite.get());
      }
      try (Store store = new Store(new Database(urlOf(config)), vault, Clock.systemUTC())) {
        fill.accept(store, vault);
        made.clear();
        Disk.create(configFile(), Json.pretty(config));
        TrustFile.of(store.head().rootKeys().roots()).write(trustFile());
        addAdmin(store, new IdentityFolder(adminFolder()), config.addresses);
      }
    } finally {
      made.forEach(Disk::delete);
    }
  }

  private static Identity addAdmin(Store store, IdentityFolder folder, List<String> addresses) {
    if (folder.exists()) {
      throw folder.occupied();
    }
    List<SigningKey> keys =
        Credentials.generateKeys(store.head().rootKeys().roots().newest().suite());
    KeyRecord record =
        store.change(change -> {
          // Inside the change, so that a folder that cannot be written registers nobody.
          folder.saveRoots(change.rootKeys().roots());
          KeyRecord added =
              change.admissions().add(Names.ADMIN, Role.ADMIN, Signatures.publicHalves(keys));
          folder.saveSealingSecrets(change.sealingSecrets(Names.ADMIN));
          return added;
        });
    folder.saveCredentials(new Credentials(record, keys), addresses, "");
    return folder.load();
  }

  private static void beginEra(Store store) {
    store.change(change -> {
      change.beginEra();
      return true;
    });
  }

  private static Config config(List<String> addresses, @Nullable String database) {
    String url = database == null ? Database.SQLITE + OWN_DATABASE : database.strip();
    if (database != null && url.startsWith(Database.SQLITE)) {
      url = Database.SQLITE + Path.of(url.substring(Database.SQLITE.length())).toAbsolutePath();
    }
    return new Config(1, addresses, url);
  }

  private Config config() {
    if (!Files.exists(configFile())) {
      throw Disk.problem(
          "there is no key server in " + path + "; check the path, or run `graphene cks init`");
    }
    return Disk.json(
        configFile(),
        Config.class,
        config -> {
          if (config.addresses.stream().map(Address::parse).toList().isEmpty()) {
            throw Disk.problem("it lists no address");
          }
          return config;
        });
  }

  private Optional<Path> sqliteFile(Config config) {
    return Optional.of(config.database)
        .filter(url -> url.startsWith(Database.SQLITE))
        .map(url -> path.toAbsolutePath().resolve(url.substring(Database.SQLITE.length())));
  }

  private String urlOf(Config config) {
    // As a URI, so that no character of the path is taken for a parameter.
    return sqliteFile(config).map(file -> Database.SQLITE + file.toUri()).orElse(config.database);
  }

  private static byte[] readMasterKey(Path file) {
    String text = Disk.text(file).strip();
    if (!text.matches("[A-Za-z0-9+/]{43}=")) {
      throw Disk.problem(file + " is damaged or is not a master key; restore the file");
    }
    return Base64.getDecoder().decode(text);
  }

  private Path configFile() {
    return path.resolve("cks.json");
  }

  private Path masterKeyFile() {
    return path.resolve("master.key");
  }
}
