package io.graphene.cks.internal.store;

import io.graphene.Suite;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.files.Disk;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.Greeter;
import io.graphene.internal.trust.Root;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.wire.Reader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key server's own keys.
 *
 * @param signing the private keys of the newest root
 * @param sealing the private sealing keys, by epoch: the greeter's, then one for each root
 */
public record RootKeys(
    Roots roots, Credentials signing, Credentials greeter, List<X25519Key> sealing) {

  static RootKeys load(Sql sql, Vault vault) throws SQLException {
    record Row(byte[] document, byte[] signing, byte[] sealing) {}
    List<Row> rows =
        sql.list(
            row ->
                new Row(
                    Sql.bytes(row, "document"),
                    Sql.bytes(row, "signing_keys"),
                    Sql.bytes(row, "sealing_secret")),
            "SELECT * FROM roots ORDER BY generation");
    if (rows.isEmpty()) {
      throw Disk.problem("the database holds no key server; run `graphene cks restore`");
    }
    Roots roots = Roots.decode(rows.stream().map(Row::document).toList());
    Root root = roots.newest();
    try (Secret secrets = vault.open(place(root), rows.getLast().signing)) {
      Reader in = new Reader(secrets.expose());
      List<X25519Key> sealing = new ArrayList<>(List.of(X25519Key.of(new Secret(in.bytes()))));
      for (Row row : rows) {
        sealing.add(X25519Key.of(vault.open("root sealing key " + sealing.size(), row.sealing)));
      }
      Credentials greeter = new Credentials(root.greeter().record(), List.of(readKey(in)));
      List<SigningKey> keys = root.keys().stream().map(any -> readKey(in)).toList();
      return new RootKeys(roots, new Credentials(root.record(), keys), greeter, sealing);
    }
  }

  /** Stores the first root. */
  static void create(Sql sql, Vault vault, SuiteSpec suite) throws SQLException {
    add(sql, vault, suite, null, SigningKey.generate(Suite.Signing.ED25519), X25519Key.generate());
  }

  /** Stores the next root, and erases this one's signing keys. */
  void succeed(Sql sql, Vault vault) throws SQLException {
    sql.update("UPDATE roots SET signing_keys = ''");
    add(sql, vault, roots.newest().suite(), this, greeter.keys().get(0), sealing.get(0));
  }

  private static void add(
      Sql sql,
      Vault vault,
      SuiteSpec suite,
      @Nullable RootKeys old,
      SigningKey greeter,
      X25519Key greeterSealing)
      throws SQLException {
    List<SigningKey> keys = Credentials.generateKeys(suite);
    X25519Key sealing = X25519Key.generate();
    Root root =
        new Root(
            old == null ? 1 : old.roots.newest().generation() + 1,
            old == null ? new byte[0] : old.roots.newest().hash(),
            suite,
            Signatures.publicHalves(keys),
            sealing.publicValue(),
            new Greeter(greeter.verifyingKey(), greeterSealing.publicValue()));
    List<Secret> secrets = new ArrayList<>(List.of(greeterSealing.export(), greeter.export()));
    keys.forEach(key -> secrets.add(key.export()));
    sql.insert(
        "roots",
        root.generation(),
        Roots.sign(root, old == null ? keys : old.signing.keys()),
        vault.seal(place(root), Secret.join(secrets)),
        vault.seal("root sealing key " + root.generation(), sealing.export()));
    secrets.forEach(Secret::close);
  }

  // With the hash in the place, whoever can write to the database still cannot plant a root.
  private static String place(Root root) {
    return "root " + HexFormat.of().formatHex(root.hash());
  }

  private static SigningKey readKey(Reader in) {
    try (Secret pkcs8 = new Secret(in.bytes())) {
      return SigningKey.decode(pkcs8);
    }
  }
}
