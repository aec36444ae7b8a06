package io.graphene.cli.keys;

import static java.util.Objects.requireNonNull;

import io.graphene.Peer;
import io.graphene.Receipt;
import io.graphene.TrustAnchor;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.ReportOption;
import io.graphene.internal.files.Disk;
import io.graphene.internal.log.Text;
import io.graphene.internal.receipt.ReceiptFile;
import io.graphene.internal.trust.Revocations;
import io.graphene.internal.trust.ServerAnchor;
import io.graphene.internal.trust.TrustFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands for receipts. */
@Command(
    name = "receipt",
    description = "Works with receipts.",
    subcommands = ReceiptCommand.Verify.class)
public final class ReceiptCommand {
  private record Report(
      String id,
      String kind,
      Peer signer,
      Peer recipient,
      String method,
      int status,
      Map<String, String> headers,
      String suite,
      String time,
      String revocation,
      List<String> bodiesChecked) {}

  @Command(
      name = "verify",
      description =
          "Checks a receipt offline. It exits with 1 if it is false or its signer is known to be revoked.")
  static final class Verify extends Action {
    @Mixin private final ReportOption report = new ReportOption();

    @Parameters(paramLabel = "FILE", description = "The receipt.")
    private @Nullable Path file;

    @Option(
        names = "--trust",
        paramLabel = "PATH",
        required = true,
        description =
            "trust.json, a file of pinned keys, an export from 'keys export', or an identity's folder.")
    private @Nullable Path trust;

    @Option(
        names = "--revocations",
        paramLabel = "PATH",
        description = "An export or identity folder that says which keys are revoked.")
    private @Nullable Path revocations;

    @Option(
        names = "--request",
        paramLabel = "FILE",
        description = "Checks that this is the request's body.")
    private @Nullable Path request;

    @Option(
        names = "--response",
        paramLabel = "FILE",
        description = "Checks that this is the response's body.")
    private @Nullable Path response;

    @Override
    protected void run() {
      Receipt receipt = Receipt.parse(Disk.read(requireNonNull(file), ReceiptFile.MAX_SIZE));
      Receipt.Revocation revocation = receipt.verify(anchor());
      if (response != null && !receipt.isResponse()) {
        throw new Failure(
            "this is a request's receipt, which covers no response; leave out --response");
      }
      List<String> checked = new ArrayList<>();
      checkBody("request", request, receipt::matchesRequest, checked);
      checkBody("response", response, receipt::matchesResponse, checked);
      Report found =
          new Report(
              receipt.id(),
              receipt.isResponse() ? "response" : "request",
              receipt.signer(),
              receipt.recipient(),
              receipt.method(),
              receipt.status(),
              receipt.headers(),
              receipt.suite().name(),
              receipt.time().toString(),
              ReportOption.word(revocation),
              checked);
      report.print(found, () -> describe(found, revocation));
      if (revocation == Receipt.Revocation.REVOKED) {
        throw new Failure(
            "the signature is good, but its key has been revoked; whoever holds that key can claim"
                + " any time, so rely on the receipt only if you had it before");
      }
    }

    private TrustAnchor anchor() {
      if (revocations == null) {
        return TrustAnchor.load(requireNonNull(trust));
      }
      ServerAnchor informed = TrustFile.loadServer(revocations);
      Revocations list = informed.revocations();
      if (list == null) {
        throw new Failure(
            revocations + " lists no revocations; make a list with `graphene keys export`");
      }
      ServerAnchor trusted = TrustFile.loadServer(requireNonNull(trust));
      // The anchor may have a list of its own, and it may be the newer one.
      Optional.ofNullable(trusted.revocations()).ifPresent(list::absorb);
      return new ServerAnchor(trusted.roots().merge(informed.roots()), list);
    }

    private static void checkBody(
        String which, @Nullable Path body, Predicate<byte[]> matches, List<String> checked) {
      if (body == null) {
        return;
      }
      if (!matches.test(Disk.read(body, 1 << 30))) {
        throw new Failure(
            body + " is not the " + which + " that was signed; it must match byte for byte");
      }
      checked.add(which);
    }

    private static String describe(Map<String, String> headers) {
      return headers.entrySet().stream()
          .map(header -> header.getKey() + "=" + Text.quoted(header.getValue()))
          .collect(Collectors.joining(" "));
    }

    private static String describe(Report found, Receipt.Revocation revocation) {
      String standing =
          switch (revocation) {
            case REVOKED -> "revoked";
            case NOT_REVOKED -> "not revoked";
            case NOT_CHECKED -> "revocation not checked";
          };
      return String.join(
          "\n",
          "valid signature on a " + found.kind + "; " + standing,
          "signer     " + found.signer,
          "recipient  " + found.recipient,
          "method     " + Text.printable(found.method),
          "headers    " + (found.headers.isEmpty() ? "none" : describe(found.headers)),
          "status     " + found.status,
          "suite      " + found.suite,
          "time       " + found.time + ", by the signer's own word",
          "bodies     "
              + (found.bodiesChecked.isEmpty()
                  ? "not checked"
                  : "matched: " + String.join(", ", found.bodiesChecked)),
          "id         " + found.id);
    }
  }
}
