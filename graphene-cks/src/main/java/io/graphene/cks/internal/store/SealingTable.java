package io.graphene.cks.internal.store;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.SealingKey;
import io.graphene.internal.trust.SealingSecret;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Each name's recent sealing keys. */
record SealingTable(Sql sql, Vault vault) {
  /** Returns a name's newest epoch, or 0. */
  long epoch(String name) throws SQLException {
    return sql.number("SELECT MAX(epoch) FROM sealing_keys WHERE name = ?", name);
  }

  List<String> names() throws SQLException {
    return sql.list(row -> row.getString(1), "SELECT DISTINCT name FROM sealing_keys");
  }

  void add(String name, long epoch, List<SigningKey> root) throws SQLException {
    try (X25519Key key = X25519Key.generate()) {
      byte[] document = new SealingKey(name, epoch, key.publicValue()).sign(root);
      sql.insert(
          "sealing_keys", name, epoch, document, vault.seal(place(name, epoch), key.export()));
    }
    sql.update(
        "DELETE FROM sealing_keys WHERE name = ? AND epoch NOT IN"
            + " (SELECT epoch FROM sealing_keys WHERE name = ? ORDER BY epoch DESC LIMIT ?)",
        name,
        name,
        SealingSecret.KEPT);
  }

  Map<String, byte[]> newest(List<String> names) throws SQLException {
    Map<String, byte[]> newest = new HashMap<>();
    sql.each(
        row -> newest.put(row.getString("name"), Sql.bytes(row, "document")),
        "SELECT name, document FROM sealing_keys WHERE name IN ("
            + Sql.marks(names.size())
            + ") ORDER BY epoch",
        names.toArray());
    return newest;
  }

  List<SealingSecret> secrets(String name) throws SQLException {
    return sql.list(
        row -> {
          long epoch = row.getLong("epoch");
          Secret secret = vault.open(place(name, epoch), Sql.bytes(row, "secret"));
          return new SealingSecret(epoch, secret.expose());
        },
        "SELECT epoch, secret FROM sealing_keys WHERE name = ? ORDER BY epoch DESC",
        name);
  }

  private static String place(String name, long epoch) {
    return "sealing key " + name + " " + epoch;
  }
}
