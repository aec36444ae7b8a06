package io.graphene.cli;

import static io.graphene.cli.harness.Cli.graphene;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.harness.Result;
import org.junit.jupiter.api.Test;

class UsageTest {
  @Test
  void helpGoesToStandardOutput() {
    Result help = graphene("--help").child().run().ok();

    assertThat(help.out()).contains("Usage: graphene", "completion");
    assertThat(help.err()).isEmpty();
  }

  @Test
  void helpAlsoWorksAsACommand() {
    assertThat(graphene("help").run().ok().out()).contains("completion");
    assertThat(graphene("help", "cks", "init").run().ok().out())
        .startsWith("Usage: graphene cks init");
  }

  @Test
  void noCommandIsBadUsage() {
    Result result = graphene().run();

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("Usage: graphene");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aMisspeltCommandGetsOneLineWithAGuess() {
    assertThat(graphene("completon").run().failure(2)).contains("'completon'", "try completion");
  }
}
