package io.graphene.cli.keys;

import static java.util.Objects.requireNonNull;

import io.graphene.Identity;
import io.graphene.cli.command.ReportOption;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.Text;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.SealingKey;
import io.graphene.internal.trust.TrustFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read and change what a running key server holds. */
@Command(
    name = "keys",
    description = "Lists, revokes and rotates keys.",
    subcommands = {
      KeysCommand.ListKeys.class,
      KeysCommand.Revoke.class,
      KeysCommand.Rotate.class,
      KeysCommand.Audit.class,
      KeysCommand.Export.class
    })
public final class KeysCommand {
  @Command(name = "list", description = "Lists registered keys, as an admin.")
  static final class ListKeys extends AdminAction {
    @Mixin private final ReportOption report = new ReportOption();

    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Lists this name's keys alone.")
    private @Nullable String name;

    @Override
    protected void run() {
      List<Call.Member> members = ask(admin -> admin.members(name));
      if (members.isEmpty() && name != null) {
        throw SealingKey.unknown(Names.parse(name));
      }
      report.print(
          members,
          () ->
              members.stream()
                  .map(key ->
                      "%s  %-8s  %s  %s"
                          .formatted(key.keyId(), key.state(), key.issued(), key.name()))
                  .collect(Collectors.joining("\n")));
    }
  }

  @Command(
      name = "revoke",
      description = "Revokes a key or all of a name's keys, as an admin. It is for ever.")
  static final class Revoke extends AdminAction {
    @Mixin private final ReportOption report = new ReportOption();

    @Parameters(paramLabel = "NAME_OR_KEY_ID", arity = "0..1", description = "What to revoke.")
    private @Nullable String target;

    @Option(
        names = "--known-to",
        paramLabel = "PATH",
        description =
            "After a restore: revokes all that this identity folder or export knows as revoked.")
    private @Nullable Path knownTo;

    @Override
    protected void run() {
      if ((target == null) == (knownTo == null)) {
        throw badUsage("give a name or a key id, or else --known-to");
      }
      List<String> keys =
          ask(admin ->
              knownTo == null
                  ? admin.revoke(requireNonNull(target))
                  : admin.revokeAgain(TrustFile.loadServer(knownTo)));
      if (keys.isEmpty()) {
        say(
            knownTo == null
                ? "the name has no keys; its tokens are cancelled"
                : "it knows of none");
      }
      report.print(
          Map.of("revoked", keys),
          () -> keys.stream().map(key -> "revoked " + key).collect(Collectors.joining("\n")));
    }
  }

  @Command(
      name = "rotate",
      description = "Replaces this identity's root keys. Nothing needs a restart.")
  static final class Rotate extends AdminAction {
    @Mixin private final KeyOption key = new KeyOption();

    @Option(
        names = "--sealing-key",
        paramLabel = "NAME",
        description = "Replaces this name's sealing key instead, as an admin.")
    private @Nullable String name;

    @Override
    protected void run() {
      List<SigningKey> brought = key.read();
      String sealed = name;
      if (sealed == null) {
        Identity next = Enrolment.rotate(identity(), brought);
        say(next.name() + " now has key " + next.keyId());
      } else if (brought.isEmpty()) {
        long epoch = ask(admin -> admin.rotateSealingKey(sealed));
        say(Names.parse(sealed) + " now has a sealing key of epoch " + epoch);
      } else {
        throw badUsage("the key server makes sealing keys, so leave out --key");
      }
    }
  }

  @Command(name = "audit", description = "Lists every change, oldest first, as an admin.")
  static final class Audit extends AdminAction {
    @Mixin private final ReportOption report = new ReportOption();

    @Option(
        names = "--after",
        paramLabel = "N",
        description = "Starts after the change with this number.")
    private long after;

    @Override
    protected void run() {
      List<Call.Event> events = ask(admin -> admin.audit(after));
      report.print(
          events, () -> events.stream().map(Audit::line).collect(Collectors.joining("\n")));
    }

    private static String line(Call.Event event) {
      return Text.printable(
          "%d  %s  %s: %s (by %s)"
              .formatted(
                  event.number(), event.time(), event.action(), event.detail(), event.actor()));
    }
  }

  @Command(
      name = "export",
      description =
          "Prints the trust anchor with the signed list of revocations, for 'receipt verify'.")
  static final class Export extends AdminAction {
    @Override
    protected void run() {
      terminal().out().writeBytes(Json.pretty(ask(Admin::export)));
    }
  }
}
