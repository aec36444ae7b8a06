package io.graphene.cks.internal.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import java.sql.Connection;
import java.sql.SQLException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;

/**
 * A pool of connections to SQLite or PostgreSQL. Its methods block, and a database's failure is a
 * {@link GrapheneException} with {@link Reason#KEY_SERVER_UNAVAILABLE}.
 */
public final class Database implements AutoCloseable {
  /** How a URL for SQLite begins. A path follows. */
  public static final String SQLITE = "jdbc:sqlite:";

  /** The most threads that may use a pool at once, beside the one that follows the feed. */
  public static final int CONNECTIONS = 10;

  /** The newest migration, which must also store its number in the table {@code state}. */
  static final int SCHEMA = 1;

  private final String label;
  private final Dialect dialect;
  private final HikariDataSource pool;

  /** Work on one connection. */
  public interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  /** Connects, and changes nothing. */
  public Database(String url) {
    // What follows the question mark may hold a password.
    this.label = url.replaceFirst("[?;].*", "");
    this.dialect = Dialect.of(url);
    try {
      // The pool would retry for a while, and then hide the cause.
      dialect.source().getConnection().close();
    } catch (SQLException e) {
      throw failed(e);
    }
    HikariConfig config = new HikariConfig();
    config.setDataSource(dialect.source());
    config.setConnectionInitSql(dialect.setUp());
    // At any stricter level, a change that had waited for another would fail.
    config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    config.setPoolName("graphene-database");
    config.setMaximumPoolSize(CONNECTIONS + 1);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(2000);
    config.setValidationTimeout(1000);
    config.setInitializationFailTimeout(-1);
    this.pool = new HikariDataSource(config);
  }

  /** Makes the tables, as they were in a version of the schema. They must hold no key server. */
  public void create(int schema) {
    migrate(schema);
    read(sql -> {
      checkVacant(sql);
      return true;
    });
  }

  /** Makes the tables. They must hold no key server. */
  public void create() {
    create(SCHEMA);
  }

  /** Brings the tables of an older release up to date. */
  public void upgrade() {
    long schema = read(sql -> sql.number("SELECT schema_version FROM state"));
    checkKnown(schema, label);
    if (schema < SCHEMA) {
      migrate(SCHEMA);
    }
  }

  /** Runs statements that each see all that was committed before them. */
  public <T> T read(Work<T> work) {
    try (Connection connection = pool.getConnection()) {
      return work.run(new Sql(connection));
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Runs statements that all see the database as it was at one moment. Writers do not wait. */
  <T> T snapshot(Work<T> work) {
    return transaction(true, work);
  }

  /** Makes a change, whole or not at all, while no replica makes another. It is then on disk. */
  <T> T write(Work<T> work) {
    return transaction(
        false,
        sql -> {
          sql.update("UPDATE state SET changes = changes + 1");
          return work.run(sql);
        });
  }

  /** Removes the old copies of rows that have been overwritten. */
  void purge() {
    read(sql -> sql.execute(dialect.purge()));
  }

  void checkVacant(Sql sql) throws SQLException {
    if (sql.number("SELECT COUNT(*) FROM roots") > 0) {
      throw Disk.problem(
          label
              + " already holds a key server; use an empty database or, for a replica, copy"
              + " cks.json and master.key from the first");
    }
  }

  static void checkKnown(long schema, Object where) {
    if (schema > SCHEMA) {
      throw Disk.problem(where + " is from a newer release of Graphene; use that release");
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private <T> T transaction(boolean snapshot, Work<T> work) {
    // On its return, the pool rolls back whatever was not committed.
    try (Connection connection = pool.getConnection()) {
      if (snapshot) {
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      }
      try {
        connection.setAutoCommit(false);
        T result = work.run(new Sql(connection));
        connection.commit();
        return result;
      } catch (SQLException e) {
        // On a full disk SQLite ends the transaction behind its driver's back. The connection would
        // then commit each later statement by itself.
        pool.evictConnection(connection);
        throw e;
      }
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private void migrate(int schema) {
    try {
      Flyway.configure(Database.class.getClassLoader())
          .dataSource(pool)
          .locations("classpath:io/graphene/cks/migrations")
          .target(Integer.toString(schema))
          .load()
          .migrate();
    } catch (FlywayException e) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "cannot make the tables in "
              + label
              + ": "
              + firstLine(e.getCause() instanceof SQLException cause ? cause : e)
              + "; use an empty database whose user may create tables",
          e);
    }
  }

  private GrapheneException failed(SQLException cause) {
    return new GrapheneException(
        Reason.KEY_SERVER_UNAVAILABLE,
        "cannot use the database "
            + label
            + ": "
            + firstLine(cause.getCause() instanceof SQLException first ? first : cause)
            + "; check that it is there, is this key server's, lets this user in and has disk space",
        cause);
  }

  private static String firstLine(Exception failure) {
    return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
  }
}
