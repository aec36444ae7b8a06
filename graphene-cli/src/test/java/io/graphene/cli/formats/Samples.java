package io.graphene.cli.formats;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** The committed samples of the stored formats. Opening may change one, so tests take copies. */
final class Samples {
  private static final Path VERSION_1 = Path.of("src/test/samples/1");

  private Samples() {}

  static void copyTo(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(VERSION_1)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, folder.resolve(VERSION_1.relativize(file)));
      }
    }
  }

  /** Runs a statement on a copy's database. */
  static void update(Path folder, String sql) throws SQLException {
    String url = "jdbc:sqlite:" + folder.resolve("key-server/keys.db");
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      statement.executeUpdate(sql);
    }
  }
}
