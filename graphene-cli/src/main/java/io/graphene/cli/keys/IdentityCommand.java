package io.graphene.cli.keys;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.graphene.Identity;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.IdentityOption;
import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.PinnedIdentity;
import io.graphene.internal.trust.Pins;
import io.graphene.internal.trust.TrustFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands for identities that need no key server. */
@Command(
    name = "identity",
    description = "Makes and pins identities, for use with no key server.",
    subcommands = {IdentityCommand.Create.class, IdentityCommand.Pin.class})
public final class IdentityCommand {
  @Command(name = "create", description = "Makes an identity that peers trust by pinning it.")
  static final class Create extends Action {
    @Mixin private final IdentityOption identity = new IdentityOption();
    @Mixin private final KeyOption key = new KeyOption();

    @Parameters(paramLabel = "NAME", description = "The name, such as prod/orders.")
    private String name = "";

    @Option(
        names = "--suite",
        paramLabel = "SUITE",
        description = "Decides the root keys. Default: those of --like, or else default.")
    private @Nullable Suite suite;

    @Option(
        names = "--like",
        paramLabel = "DIR",
        description =
            "Shares the sealing key of this member of the name, so that both can serve it.")
    private @Nullable Path like;

    @Override
    protected void run() {
      Identity peer = like == null ? null : Identity.load(like);
      if (peer != null && !peer.name().equals(Names.parse(name))) {
        throw badUsage("--like must be a member of the same name, but it is " + peer.name());
      }
      Identity made = PinnedIdentity.of(name, rootKeys(peer), peer);
      made.save(identity.folder());
      say("made " + made.name() + " in " + identity.folder() + ", with key " + made.keyId());
    }

    private List<SigningKey> rootKeys(@Nullable Identity peer) {
      List<SigningKey> brought = key.read();
      if (brought.isEmpty()) {
        return suite == null && peer != null
            ? PinnedIdentity.of(peer).credentials().generateSimilarKeys()
            : Credentials.generateKeys(requireNonNullElse(suite, Suite.DEFAULT));
      }
      if (suite instanceof SuiteSpec wanted
          && Families.count(Signatures.publicHalves(brought)) < wanted.layers().size()) {
        throw badUsage("--key lacks a root key that " + suite + " needs; leave out --key");
      }
      return brought;
    }
  }

  @Command(
      name = "pin",
      description = "Adds public keys to a file for --pinned, which it makes if need be.")
  static final class Pin extends Action {
    @Parameters(index = "0", paramLabel = "FILE", description = "The file of pinned keys.")
    private @Nullable Path file;

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "SOURCE",
        description = "An identity's folder, or another file of pinned keys.")
    private List<Path> sources = new ArrayList<>();

    @Override
    protected void run() {
      Path target = requireNonNull(file);
      if (Files.isDirectory(target)) {
        throw badUsage(target + " is a folder; name the file of pinned keys first");
      }
      Pins pins =
          new Pins(
              Stream.concat(Stream.of(target).filter(Files::exists), sources.stream())
                  .flatMap(source -> pinsIn(source).members().stream())
                  .toList());
      TrustFile.of(pins).write(target);
      say("keys pinned in " + target + ": " + pins.members().size());
      pins.sealingKeys().keySet().stream()
          .filter(pins::isDivided)
          .forEach(name ->
              say(
                  name
                      + " can call but not be called, since its members were not made with --like"));
    }

    private static Pins pinsIn(Path source) {
      if (TrustAnchor.load(source) instanceof Pins pins) {
        return pins;
      }
      throw new Failure(
          source + " belongs to a key server; pin what `graphene identity create` made");
    }
  }
}
