package io.graphene.testing;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server on loopback, which trusts the user {@value #USER}. */
public final class Postgres implements AutoCloseable {
  /** The name of both the superuser and the database. */
  public static final String USER = "postgres";

  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Path control = program("pg_ctl");
  private final Path folder = Files.createTempDirectory("graphene-postgres");
  private final int port;

  private Postgres() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  /** Starts one, or skips the test as {@link Tools#find} does. */
  public static Postgres start() throws IOException, InterruptedException {
    Postgres server = new Postgres();
    if (ROOT) {
      Tools.run("chown", "nobody", server.folder).ok();
    }
    server.control("init", "-o", "--no-sync -A trust -E UTF8 --locale=C -U " + USER);
    String options = "-F -h 127.0.0.1 -k '' -p " + server.port;
    server.control("start", "-w", "-l", server.folder.resolve("log").toString(), "-o", options);
    return server;
  }

  /** Finds one of PostgreSQL's programs, which Debian keeps off the PATH. */
  public static Path program(String name) {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Stream<File> found = versions == null ? Stream.empty() : Arrays.stream(versions).sorted();
    return Tools.find(name, found.map(version -> version.toPath().resolve("bin")).toList());
  }

  public int port() {
    return port;
  }

  /** Returns a URL that names the user too. */
  public String jdbcUrl() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + USER + "?user=" + USER;
  }

  @Override
  public void close() throws IOException {
    try {
      control("stop", "-w", "-m", "immediate");
      Tools.run("rm", "-r", folder).ok();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void control(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("runuser", "-u", "nobody", "--"));
    }
    command.addAll(List.of(control.toString(), "-D", folder.resolve("data").toString()));
    command.addAll(List.of(arguments));
    Tools.run(new ProcessBuilder(command).directory(folder.toFile())).ok();
  }
}
