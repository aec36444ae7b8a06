package io.graphene.cli.system;

import static io.graphene.cli.harness.Cli.graphene;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests bin/graphene in a checkout of its own, whose "mvn" hands over the jar that was built. */
@DisabledOnOs(OS.WINDOWS)
class LauncherIT {
  @TempDir Path folder;
  private Path link;
  private Path tools;

  @BeforeEach
  void checkOut() throws IOException {
    Path bin = Files.createDirectories(folder.resolve("a checkout/bin"));
    Files.copy(
        Path.of("../bin/graphene"), bin.resolve("graphene"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.createFile(bin.resolveSibling("pom.xml"));
    link = Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/bin/graphene"));
    tools = Files.createDirectory(folder.resolve("tools"));
    maven("echo noise; echo built >>../builds; cp \"$BUILT\" graphene-cli/target/");
  }

  @Test
  void theDemoRunsFromAFreshCheckoutAndLeavesNothingBehind() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("temporary"));

    Result demo =
        launch(graphene("demo")).env("JAVA_OPTS", "-Djava.io.tmpdir=" + temporary).run().ok();

    assertThat(demo.out())
        .startsWith("1. ")
        .containsPattern("PUB +-> instance 3 +[0-9.]+ ms +[0-9,]+ bytes sent")
        .containsPattern("RECON -> instance \\d +[0-9.]+ ms +[0-9]+ bytes sent")
        .contains("is verified", "UNKNOWN_KEY");
    assertThat(demo.err().lines()).singleElement().asString().contains("building");
    try (Stream<Path> left = Files.list(temporary)) {
      assertThat(left).isEmpty();
    }
  }

  @Test
  void commandsStartedTogetherBuildOnceAndSignalsReachThem() throws IOException {
    PinnedMembers members = new PinnedMembers(folder);
    try (Running instance = launch(members.instance("--echo")).start();
        Running version = launch(graphene("--version")).start()) {
      Cli call = launch(members.client("call", instance.address()));

      assertThat(version.result().ok().out()).matches("graphene \\d\\S+\\R");
      assertThat(call.input("hello").run().ok().out()).isEqualTo("hello");
      assertThat(instance.stop().ok().err()).contains("draining");
      assertThat(Files.readAllLines(folder.resolve("builds"))).hasSize(1);
    }
  }

  @Test
  void aBuildThatEndsWhileACommandAsksForTheLockIsKept() throws IOException {
    // The first try at the lock loses to a builder that is done before anyone can look at it.
    tool(
        "ln",
        """
        [ -f "$0.lost" ] || {
          touch "$0.lost"; cp "$BUILT" "${3%/*}"; exit 1
        }
        PATH=${PATH#*:} exec ln "$@"
        """);

    launch(graphene("--version")).run().ok();

    assertThat(folder.resolve("builds")).doesNotExist();
  }

  @Test
  void theJarOfABuilderThatDiedIsBuiltAgain() throws IOException {
    Path target = Files.createDirectories(folder.resolve("a checkout/graphene-cli/target"));
    Files.writeString(target.resolve("graphene.jar"), "half written");
    Files.createSymbolicLink(target.resolve("building"), Path.of("" + Integer.MAX_VALUE));

    launch(graphene("--version")).run().ok();

    assertThat(Files.readAllLines(folder.resolve("builds"))).hasSize(1);
  }

  @Test
  void aFailedBuildOrAWrongJavaHomeIsExplained() throws IOException {
    maven("echo '[ERROR] no network'; exit 1");

    Result build = launch(graphene("--version")).run();
    Result java = launch(graphene("--version")).env("JAVA_HOME", folder).run();

    assertThat(build.code()).isOne();
    assertThat(build.out()).isEmpty();
    assertThat(build.err()).contains("no network", "the build failed");
    assertThat(java.failure(1)).contains("JAVA_HOME");
  }

  private void maven(String script) throws IOException {
    tool("mvn", script);
  }

  private void tool(String name, String script) throws IOException {
    Path program = Files.writeString(tools.resolve(name), "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
  }

  private Cli launch(Cli command) {
    return command
        .through(link)
        .env("BUILT", Path.of("target/graphene.jar").toAbsolutePath())
        .env("XDG_CACHE_HOME", "/dev/null")
        .env("JAVA_HOME", System.getProperty("java.home"))
        .env("PATH", tools + ":" + System.getenv("PATH"));
  }
}
