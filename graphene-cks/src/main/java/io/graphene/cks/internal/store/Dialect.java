package io.graphene.cks.internal.store;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.SQLiteOpenMode;

/**
 * All that differs between SQLite and PostgreSQL.
 *
 * @param setUp runs on each new connection
 * @param purge removes what earlier changes overwrote, as far as the database can
 */
record Dialect(DataSource source, @Nullable String setUp, String purge) {
  private static final int WAIT_SECONDS = 10;
  private static final String HOST = "(\\[[\\w:.%]+]|[\\w.-]+)(:[1-9]\\d{0,4})?";
  private static final Pattern POSTGRES =
      Pattern.compile("jdbc:postgresql:(//" + HOST + "(," + HOST + ")*/)?[^/@?]*(\\?.*)?");

  // Whatever the server's own defaults are, a change is on disk before it is acknowledged, and a
  // replica that hangs in mid-change does not hold up the rest.
  private static final String POSTGRES_SET_UP =
      """
      SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
      SET idle_in_transaction_session_timeout = '%ss'
      """
          .formatted(WAIT_SECONDS);

  static Dialect of(String url) {
    // Until its checkpoint, SQLite leaves the old page in the file and writes the new to the log.
    return url.startsWith(Database.SQLITE)
        ? new Dialect(sqlite(url), null, "PRAGMA wal_checkpoint(TRUNCATE)")
        : new Dialect(postgres(url), POSTGRES_SET_UP, "VACUUM roots");
  }

  private static DataSource sqlite(String url) {
    try {
      SQLiteJDBCLoader.initialize();
    } catch (Exception e) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "SQLite's native library did not load from "
              + System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir"))
              + "; give Java -Djava.io.tmpdir=FOLDER, naming one that this user can write and that"
              + " is not mounted noexec, or use PostgreSQL",
          e);
    }
    SQLiteConfig config = new SQLiteConfig();
    config.resetOpenMode(SQLiteOpenMode.CREATE);
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    // On macOS a plain fsync stops at the drive's cache.
    config.enableFullSync(true);
    config.setBusyTimeout(WAIT_SECONDS * 1000);
    config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl(url);
    return source;
  }

  private static DataSource postgres(String url) {
    // The driver logs a URL that it cannot parse, password and all.
    if (!POSTGRES.matcher(url).matches()) {
      throw badUrl();
    }
    // A setter would override the URL. Here the operator's parameters come last, and so win.
    String defaults =
        "?ApplicationName=graphene-cks&connectTimeout=%s&socketTimeout=%s&"
            .formatted(WAIT_SECONDS, 3 * WAIT_SECONDS);
    PGSimpleDataSource source = new PGSimpleDataSource();
    try {
      source.setUrl(url.replaceFirst("\\?|$", defaults));
    } catch (IllegalArgumentException e) {
      throw badUrl();
    }
    return source;
  }

  private static GrapheneException badUrl() {
    return Disk.problem(
        "the database's URL is not valid; write"
            + " jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD");
  }
}
