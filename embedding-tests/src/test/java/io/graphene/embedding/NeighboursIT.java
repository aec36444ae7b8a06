package io.graphene.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Suite;
import io.graphene.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The library inside a shaded jar, and beside an application's own libraries and providers. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class NeighboursIT {
  private static final String REGISTERED =
      "-Dprovider=org.bouncycastle.jce.provider.BouncyCastleProvider";

  @TempDir Path folder;

  @Test
  void aShadedJarKeepsItsNativeCode() throws Exception {
    try (Peer peer = new Peer(folder, Suite.DEFAULT)) {
      assertThat(peer.meet(List.of(Path.of("target/shaded.jar"))).ok())
          .isEqualTo(peer.greetings() + Jars.ALL_NATIVE);
    }
  }

  @Test
  void relocatedItWorksBesideVersionsThatItCouldNotUse() throws Exception {
    List<Path> classPath =
        List.of(
            Path.of("target/netty-unfit/*"),
            Path.of("target/bouncycastle-unfit/*"),
            Path.of("target/relocated.jar"));
    try (Peer peer = new Peer(folder, Suite.DIVERSE_4)) {
      assertThat(peer.meet(classPath, REGISTERED).ok())
          .isEqualTo(peer.greetings() + Jars.ALL_NATIVE);
    }
  }

  @Test
  void anOlderNettyWorksAndRegisteredProvidersAreLeftAlone() throws Exception {
    try (Peer peer = new Peer(folder, Suite.DIVERSE_3, Suite.DEFAULT)) {
      assertThat(peer.meet(Jars.application(Path.of("target/netty-oldest/*")), REGISTERED).ok())
          .isEqualTo(peer.greetings() + Jars.ALL_NATIVE);
    }
  }

  @ParameterizedTest
  @CsvSource({"netty-unfit, Netty 4.2", "bouncycastle-unfit, Bouncy Castle 1.87"})
  void aVersionThatCannotWorkIsRefusedAtOnceWithTheFix(String jars, String needed)
      throws Exception {
    try (Peer peer = new Peer(folder, Suite.DEFAULT)) {
      Tools.Outcome outcome = peer.meet(Jars.application(Path.of("target", jars, "*")));

      assertThat(outcome.output())
          .hasLineCount(1)
          .startsWith("BAD_CONFIGURATION: Graphene needs " + needed)
          .contains(jars, "relocate");
    }
  }
}
