package io.graphene.cli.system;

import static io.graphene.cli.harness.Cli.graphene;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Result;
import io.graphene.testing.Tools;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the archive, unpacked into a path with a space and run through a link. */
@DisabledOnOs(OS.WINDOWS)
class DistributionIT {
  private static final String NAME = "graphene-" + System.getProperty("graphene.version");
  private static final Path ARCHIVE = Path.of("target", NAME + ".tar.gz");

  @TempDir static Path shared;
  private static Path installed;
  private static Path link;

  @TempDir Path home;

  @BeforeAll
  static void unpack() throws Exception {
    Path parent = Files.createDirectory(shared.resolve("my programs"));
    Tools.run("tar", "-xzf", ARCHIVE, "-C", parent).ok();
    installed = parent.resolve(NAME);
    link = Files.createSymbolicLink(shared.resolve("graphene"), installed.resolve("bin/graphene"));
  }

  @Test
  void itHoldsTheCodeOnceWithTheManualAndTheUnits() throws IOException {
    assertThat(installed.resolve("docs/operations.md")).exists();
    assertThat(installed.resolve("deploy/graphene-cks.service")).exists();
    assertThat(Files.size(ARCHIVE))
        .isLessThan(Files.size(installed.resolve("graphene.jar")) * 5 / 4);
  }

  @Test
  void eachLibraryKeepsItsNoticesAndNoneIsTakenForTheProjects() throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(installed.resolve("graphene.jar"));
        Stream<Path> files = Files.walk(jar.getPath("META-INF"))) {
      String names = String.join("\n", files.map(Path::toString).toList());

      assertThat(names)
          .containsPattern("licenses/jackson-core.*/NOTICE")
          .containsPattern("licenses/micrometer-core.*/NOTICE")
          .containsPattern("licenses/bcprov.*/LICENSE")
          .containsPattern("licenses/postgresql.*/LICENSE")
          .contains("sqlite-jdbc/LICENSE.zentus")
          .doesNotContainPattern("(?m)^META-INF/(LICENSE|NOTICE)");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cks cks", "cfe cfe", "ci instance"})
  void aServiceJarRunsItsService(String jarAndCommand) {
    String[] words = jarAndCommand.split(" ", 2);
    Path jar = installed.resolve("graphene-" + words[0] + ".jar");

    assertThat(graphene("--help").fromJar(jar).run().ok().out())
        .startsWith("Usage: graphene " + words[1]);
  }

  @Test
  void theDemoNeedsOnlyTheModulesThatTheManualNames() throws IOException {
    String modules =
        Pattern.compile("jlink .*--add-modules (\\S+)")
            .matcher(Files.readString(installed.resolve("docs/install.md")))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);

    Result demo =
        launch("demo").env("JAVA_OPTS", "-XX:TieredStopAtLevel=1 --limit-modules " + modules).run();

    assertThat(demo.ok().out()).contains("is verified");
    assertThat(demo.err()).isEmpty();
  }

  @Test
  void theFirstShortCommandHasClassesArchivedForTheNext() throws Exception {
    // On a busy machine, the real one would leave the work no time.
    Path nice = script("tools/nice", "shift 2; exec \"$@\"");
    Path cache = home.resolve(".cache/graphene");

    launch("identity", "create", "prod/orders", "--identity", home.resolve("orders"))
        .env("PATH", nice.getParent() + ":" + System.getenv("PATH"))
        .run()
        .ok();

    await().atMost(150, SECONDS).until(() -> isArchived(cache));
    assertThat(launch("--version").env("JAVA_OPTS", "-Xlog:class+load").run().ok().out())
        .contains("io.graphene.cli.Main source: shared objects file");
  }

  @ParameterizedTest
  @ValueSource(strings = {".cache/graphene", ".cache", "."})
  void anArchiveThatOthersCouldHaveReplacedIsNotUsed(String open) throws IOException {
    script("jvm/bin/java", "echo \"$@\"; [ $1 != -Xshare:dump ] || echo classes >archive");
    Path cache = home.resolve(".cache/graphene");
    assertThat(withFakeJava("whoami")).doesNotContain("SharedArchiveFile");
    await().atMost(60, SECONDS).until(() -> isArchived(cache));
    assertThat(withFakeJava("--version")).contains("SharedArchiveFile");

    Files.setPosixFilePermissions(home.resolve(open), PosixFilePermissions.fromString("rwxrwxr-x"));

    assertThat(withFakeJava("--version")).contains("-jar").doesNotContain("SharedArchiveFile");
  }

  @Test
  void aJavaThatIsTooOldIsExplained() throws IOException {
    script("jvm/bin/java", "exit 0");
    Files.writeString(home.resolve("jvm/release"), "JAVA_VERSION=\"24.0.2\"\n");

    assertThat(launch("--version").env("JAVA_HOME", home.resolve("jvm")).run().failure(1))
        .contains("older than Java 25");
  }

  private String withFakeJava(String command) {
    return launch(command).env("JAVA_HOME", home.resolve("jvm")).run().ok().out();
  }

  private Cli launch(Object... args) {
    return graphene(args)
        .through(link)
        .env("HOME", home)
        .env("XDG_CACHE_HOME", "")
        .env("JAVA_HOME", System.getProperty("java.home"));
  }

  private Path script(String name, String text) throws IOException {
    Path file = home.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + text + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private static boolean isArchived(Path cache) throws IOException {
    try (Stream<Path> files = Files.list(cache)) {
      List<Path> all = files.toList();
      return all.size() == 1 && all.get(0).toString().endsWith(".jsa");
    }
  }
}
