package io.graphene.cks.internal.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Statements on one connection. An array of bytes is bound as base64. */
public final class Sql {
  private static final int ROWS_AT_ONCE = 1000;

  private final Connection connection;

  Sql(Connection connection) {
    this.connection = connection;
  }

  /** Reads the row that a result is on. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Takes the row that a result is on. */
  interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  static byte[] bytes(ResultSet row, String column) throws SQLException {
    return Base64.getDecoder().decode(row.getString(column));
  }

  /** Returns as many parameter marks, joined by commas. */
  static String marks(int count) {
    return String.join(",", Collections.nCopies(count, "?"));
  }

  int update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return bind(statement, values).executeUpdate();
    }
  }

  boolean execute(String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return statement.execute();
    }
  }

  void insert(String table, Object... values) throws SQLException {
    update("INSERT INTO " + table + " VALUES (" + marks(values.length) + ")", values);
  }

  /** Visits each row, and holds few of them in memory. */
  void each(Visitor visitor, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setFetchSize(ROWS_AT_ONCE);
      try (ResultSet rows = bind(statement, values).executeQuery()) {
        while (rows.next()) {
          visitor.visit(rows);
        }
      }
    }
  }

  <T> List<T> list(Row<T> reader, String sql, Object... values) throws SQLException {
    List<T> all = new ArrayList<>();
    each(row -> all.add(reader.read(row)), sql, values);
    return all;
  }

  <T> Optional<T> first(Row<T> reader, String sql, Object... values) throws SQLException {
    return list(reader, sql, values).stream().findFirst();
  }

  /** Returns the one number that a query gives, or 0 if it gives none. */
  long number(String sql, Object... values) throws SQLException {
    return first(row -> row.getLong(1), sql, values).orElse(0L);
  }

  private static PreparedStatement bind(PreparedStatement statement, Object[] values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(
          i + 1,
          values[i] instanceof byte[] bytes
              ? Base64.getEncoder().encodeToString(bytes)
              : values[i]);
    }
    return statement;
  }
}
