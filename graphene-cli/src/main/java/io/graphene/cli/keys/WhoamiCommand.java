package io.graphene.cli.keys;

import static io.graphene.cli.command.ReportOption.word;

import io.graphene.Identity;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.IdentityOption;
import io.graphene.cli.command.ReportOption;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyRecord;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Describes an identity. */
@Command(name = "whoami", description = "Shows an identity, from its folder alone.")
public final class WhoamiCommand extends Action {
  @Mixin private final IdentityOption identity = new IdentityOption();
  @Mixin private final ReportOption report = new ReportOption();

  private record Report(
      String name,
      String keyId,
      String role,
      List<String> algorithms,
      String issued,
      List<String> keyServers,
      boolean knownRevoked) {}

  @Override
  protected void run() {
    IdentityFolder folder = new IdentityFolder(identity.folder());
    Identity self = folder.load();
    KeyRecord record = folder.record();
    Report found =
        new Report(
            self.name(),
            self.keyId(),
            word(record.role()),
            record.keys().stream().map(key -> word(key.algorithm())).toList(),
            record.issued().truncatedTo(ChronoUnit.SECONDS).toString(),
            folder.manifest().keyServers(),
            folder.revocations().filter(list -> list.revoked().contains(record.id())).isPresent());
    report.print(
        found,
        () ->
            String.join(
                "\n",
                "name        " + found.name,
                "key         " + found.keyId + (found.knownRevoked ? " (revoked)" : ""),
                "role        " + found.role,
                "algorithms  " + String.join(", ", found.algorithms),
                "issued      " + found.issued,
                "key server  "
                    + (found.keyServers.isEmpty()
                        ? "none; peers pin it"
                        : String.join(", ", found.keyServers))));
  }
}
