package io.graphene.cks.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The whole database as gzipped lines of JSON: a header, then one row on each line. It does not
 * depend on the kind of database, and gzip's checksum shows a file that is damaged or cut short.
 */
public final class Backup {
  private static final List<String> TABLES =
      List.of("state", "roots", "members", "sealing_keys", "tokens", "feed", "audit");

  private final Path file;
  private final Header header;

  /**
   * The first line.
   *
   * @param masterKey no bytes if it was left out
   */
  public record Header(int format, int schema, List<String> addresses, byte[] masterKey) {}

  private record Row(String table, List<Object> values) {}

  private interface Loader {
    void load(Row row) throws SQLException;
  }

  private Backup(Path file, Header header) {
    this.file = file;
    this.header = header;
  }

  /** Writes a new file from one moment of a database, which may be in use. */
  public static void write(Path file, Database database, List<String> addresses, byte[] masterKey) {
    Disk.create(
        file,
        raw -> {
          GZIPOutputStream gzip = new GZIPOutputStream(raw, 1 << 16);
          try {
            writeLine(gzip, new Header(1, Database.SCHEMA, addresses, masterKey));
            database.snapshot(sql -> dump(sql, gzip));
          } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
          }
          gzip.finish();
        });
  }

  /** Reads a backup through to its end, to be sure of it before anything is changed. */
  public static Backup check(Path file) {
    try {
      return new Backup(file, read(file, row -> {}));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public Header header() {
    return header;
  }

  /**
   * Fills an empty database, whole or not at all.
   *
   * @param vault must open the keys, or nothing is stored
   */
  public void restore(Database database, Vault vault) {
    database.create(header.schema);
    database.write(sql -> {
      database.checkVacant(sql);
      sql.update("DELETE FROM state");
      read(file, row -> sql.insert(row.table, row.values.toArray()));
      return RootKeys.load(sql, vault);
    });
    database.upgrade();
  }

  private static boolean dump(Sql sql, OutputStream out) throws SQLException {
    for (String table : TABLES) {
      sql.each(
          row -> {
            List<Object> values = new ArrayList<>();
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
              values.add(row.getObject(column));
            }
            writeLine(out, new Row(table, values));
          },
          "SELECT * FROM " + table);
    }
    return true;
  }

  private static void writeLine(OutputStream out, Object value) {
    try {
      out.write(Json.write(value));
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Header read(Path file, Loader loader) throws SQLException {
    try (InputStream raw = Files.newInputStream(file);
        BufferedReader lines =
            new BufferedReader(new InputStreamReader(new GZIPInputStream(raw, 1 << 16), UTF_8))) {
      byte[] first = Objects.toString(lines.readLine()).getBytes(UTF_8);
      Header header = parse(() -> Json.readStored(first, Header.class, file.toString()));
      Database.checkKnown(header.schema, file);
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        byte[] bytes = line.getBytes(UTF_8);
        Row row = parse(() -> Json.read(bytes, Row.class, "a line"));
        if (!TABLES.contains(row.table)) {
          throw new IOException("unknown table");
        }
        loader.load(row);
      }
      return header;
    } catch (FileSystemException e) {
      throw Disk.failed("read", file, e);
    } catch (IOException e) {
      throw Disk.problem(
          file + " is damaged or is not from `graphene cks backup`; use another backup");
    }
  }

  private static <T> T parse(Supplier<T> line) throws IOException {
    try {
      return line.get();
    } catch (GrapheneException e) {
      if (e.reason() == Reason.UNSUPPORTED_VERSION) {
        throw Disk.problem(e.getMessage());
      }
      throw new IOException(e);
    }
  }
}
