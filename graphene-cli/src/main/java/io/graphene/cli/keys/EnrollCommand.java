package io.graphene.cli.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.IdentityOption;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.internal.files.Disk;
import io.graphene.internal.trust.JoinToken;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Makes an identity that the key server vouches for. */
@Command(
    name = "enroll",
    description = "Makes root keys and registers them. It is safe to run twice.")
public final class EnrollCommand extends Action {
  @Mixin private final IdentityOption identity = new IdentityOption();
  @Mixin private final KeyOption key = new KeyOption();

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      required = true,
      description = "A file with the join token, or - for standard input.")
  private String tokenFile = "";

  @Option(
      names = "--suite",
      paramLabel = "SUITE",
      description = "Decides the root keys. Default: the key server's.")
  private @Nullable Suite suite;

  @Override
  protected void run() throws IOException {
    if (tokenFile.startsWith(JoinToken.PREFIX)) {
      throw badUsage("--token-file takes a file that holds the token, or - for standard input");
    }
    String token =
        tokenFile.equals("-")
            ? new String(terminal().in().readNBytes(Disk.SMALL), UTF_8)
            : Disk.text(Path.of(tokenFile));
    Identity enrolled =
        Enrolment.enrol(identity.folder(), JoinToken.parse(token), suite, key.read());
    say(
        identity.folder()
            + " is enrolled as "
            + enrolled.name()
            + ", with key "
            + enrolled.keyId());
  }
}
