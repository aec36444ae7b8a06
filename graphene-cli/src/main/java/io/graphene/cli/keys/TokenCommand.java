package io.graphene.cli.keys;

import io.graphene.internal.trust.Names;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Issues a join token. */
@Command(
    name = "token",
    description = "Prints a join token, with which a machine enrols under a name.")
public final class TokenCommand extends AdminAction {
  @Parameters(paramLabel = "NAME", description = "The name, such as prod/orders.")
  private String name = "";

  @Option(names = "--ttl", paramLabel = "TIME", description = "How long it works. Default: 1h.")
  private Duration ttl = Duration.ofHours(1);

  @Option(names = "--uses", paramLabel = "N", description = "How many keys it enrols. Default: 1.")
  private int uses = 1;

  @Override
  protected void run() {
    String parsed = Names.parse(name);
    if (uses < 1 || ttl.toMillis() < 1) {
      throw badUsage("--uses and --ttl must be more than 0");
    }
    String token = ask(admin -> admin.token(parsed, ttl, uses));
    terminal().out().println(token);
  }
}
