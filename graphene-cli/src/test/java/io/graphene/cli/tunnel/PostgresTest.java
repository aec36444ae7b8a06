package io.graphene.cli.tunnel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphene.client.GrapheneSocketFactory;
import io.graphene.testing.Background;
import io.graphene.testing.Postgres;
import io.graphene.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL's own programs through a tunnel, and its driver over the socket factory. */
class PostgresTest {
  private static final String CANCELLED = "canceling statement due to user request";

  @TempDir static Path folder;
  private static Postgres postgres;
  private static Ends ends;

  @BeforeAll
  static void start() throws Exception {
    postgres = Postgres.start();
    ends = new Ends(folder, postgres.port());
  }

  @AfterAll
  static void stop() throws Exception {
    if (ends != null) {
      ends.close();
    }
    if (postgres != null) {
      postgres.close();
    }
  }

  @Test
  void psqlCopiesATableInAndOut() throws Exception {
    Path in = folder.resolve("in.txt");
    Path out = folder.resolve("out.txt");
    Files.write(in, IntStream.range(0, 100_000).mapToObj(i -> i + "\trow " + i).toList());

    psql("create table copied (id int, name text)");
    psql("\\copy copied from '" + in + "'");
    psql("\\copy (select * from copied order by id) to '" + out + "'");

    assertThat(Files.mismatch(in, out)).isEqualTo(-1);
  }

  @Test
  void anInterruptCancelsPsqlsQuery() throws Exception {
    Path log = folder.resolve("psql.log");
    Process sleeper =
        program("psql", "-Xc", "select pg_sleep(170)").redirectError(log.toFile()).start();
    try {
      awaitRunning("select pg_sleep(170)");

      Tools.run("sh", "-c", "kill -INT \"$0\"", sleeper.pid()).ok();

      assertThat(sleeper.waitFor()).isEqualTo(1);
      assertThat(log).content().contains(CANCELLED);
    } finally {
      sleeper.destroyForcibly();
    }
  }

  @Test
  void pgbenchRunsOnKeptAndOnNewConnections() throws Exception {
    Tools.run(program("pgbench", "-iq")).ok();

    assertThat(Tools.run(program("pgbench", "-c8", "-t50")).ok()).contains("processed: 400/400");
    assertThat(Tools.run(program("pgbench", "-Cc4", "-t10")).ok()).contains("processed: 40/40");
  }

  @Test
  void theDriverQueriesAndCancelsOverTheSocketFactory() throws Exception {
    Properties settings = new Properties();
    settings.setProperty("user", Postgres.USER);
    settings.setProperty("socketFactory", GrapheneSocketFactory.class.getName());
    settings.setProperty("socketFactoryArg", ends.socketSettings);
    // This port does not speak PostgreSQL, so only the factory can make it work.
    String url = "jdbc:postgresql://" + ends.instance.address() + "/" + Postgres.USER;

    try (Connection connection = DriverManager.getConnection(url, settings);
        Statement statement = connection.createStatement()) {
      var sleeper = Background.call(() -> statement.execute("select pg_sleep(171)"));
      awaitRunning("select pg_sleep(171)");
      statement.cancel();
      assertThatThrownBy(sleeper::get)
          .hasCauseInstanceOf(SQLException.class)
          .hasMessageContaining(CANCELLED);

      ResultSet rows = statement.executeQuery("select repeat('x', 1000000)");
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).hasSize(1_000_000);
    }
  }

  @Test
  void aMistypedSocketSettingIsNamed() {
    assertThatThrownBy(() -> new GrapheneSocketFactory(ends.socketSettings + ";suit=paper"))
        .hasMessageContaining("'suit=paper' is unknown");
  }

  private static void awaitRunning(String query) {
    String count =
        "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and query = '%s'"
            .formatted(query);
    await().atMost(Duration.ofSeconds(60)).until(() -> psql(count).equals("1"));
  }

  private static String psql(String command) throws Exception {
    return Tools.run(program("psql", "-XAtc", command)).ok().strip();
  }

  private static ProcessBuilder program(String name, String... arguments) {
    List<String> command = new ArrayList<>(List.of(Postgres.program(name).toString()));
    command.addAll(List.of("-h", "127.0.0.1", "-p" + ends.tunnel.port(), "-U" + Postgres.USER));
    command.addAll(List.of(arguments));
    ProcessBuilder program = new ProcessBuilder(command);
    program.environment().put("PGDATABASE", Postgres.USER);
    return program;
  }
}
