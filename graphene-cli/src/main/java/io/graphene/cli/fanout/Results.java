package io.graphene.cli.fanout;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.stream.Collectors.joining;

import io.graphene.GrapheneException;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.ReportOption;
import io.graphene.client.FanOut.Outcome;
import io.graphene.internal.log.Text;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves each response and receipt as it comes, and keeps only a line for the report. */
final class Results {
  private final Path folder;
  private final Inputs inputs;
  private final Line[] lines;
  private boolean cannotSave;

  /** What the command prints. */
  record Report(long succeeded, long failed, List<Line> results) {
    String text() {
      return results.stream().map(Line::text).collect(joining("\n"));
    }
  }

  /** One instance's part of the report. It has an answer, an error or both. */
  record Line(
      String instance,
      String input,
      String keying,
      @Nullable Answer answer,
      @Nullable Problem error) {
    String text() {
      String member = answer == null ? "" : "key " + answer.keyId + "  ";
      String file = answer == null || answer.output == null ? "" : answer.output + "  ";
      String why = error == null ? "" : error.message;
      return "%-6s  %s  %s  %s%s%s"
          .formatted(
              error == null ? "ok" : "FAILED", instance, keying, member, Text.printable(file), why)
          .strip();
    }
  }

  /** A response, the member that gave it, and the files that hold it. */
  record Answer(String keyId, int status, @Nullable String output, @Nullable String receipt) {}

  /** Why a task counts as failed. */
  record Problem(String reason, boolean mayHaveRun, String message) {}

  /** Makes the folder, or checks that it is empty and can be written to. */
  Results(Path folder, Inputs inputs) throws IOException {
    this.folder = folder;
    this.inputs = inputs;
    this.lines = new Line[inputs.count()];
    if (!Files.exists(folder)) {
      Files.createDirectories(folder);
    }
    try (Stream<Path> old = Files.list(folder)) {
      if (old.findAny().isPresent()) {
        throw new Failure(
            folder + " is not empty, and old results would pass for new; give --out a new folder");
      }
    }
    folder.getFileSystem().provider().checkAccess(folder, AccessMode.WRITE);
  }

  /** Takes an outcome, and returns whether its task succeeded. */
  boolean take(Outcome outcome) {
    Optional<GrapheneException> failure = outcome.failure();
    Line line = failure.isPresent() ? failed(outcome, failure.get()) : save(outcome);
    lines[outcome.index()] = line;
    return line.error == null;
  }

  /** Returns whether a response was lost, so that no more tasks should start. */
  boolean cannotSave() {
    return cannotSave;
  }

  Report report() {
    long failed = Stream.of(lines).filter(line -> line.error != null).count();
    return new Report(lines.length - failed, failed, List.of(lines));
  }

  private Line failed(Outcome outcome, GrapheneException why) {
    return line(
        outcome, null, new Problem(why.reason().name(), why.mayHaveRun(), Errors.describe(why)));
  }

  private Line save(Outcome outcome) {
    Response response = outcome.response();
    Problem problem =
        response.status() == 0
            ? null
            : new Problem(
                "STATUS",
                true,
                "the task ran, and its handler answered with status " + response.status());
    String output = null;
    String receipt = null;
    try {
      output = write(outcome, ".out", response.body());
      Optional<Receipt> proof = response.receipt();
      receipt = proof.isEmpty() ? null : write(outcome, ".receipt.json", proof.get().toJson());
    } catch (IOException e) {
      cannotSave = true;
      problem =
          new Problem("NOT_SAVED", true, "the task ran, but was not saved: " + Errors.describe(e));
    }
    return line(
        outcome, new Answer(response.peer().keyId(), response.status(), output, receipt), problem);
  }

  private String write(Outcome outcome, String ending, byte[] bytes) throws IOException {
    Path file = folder.resolve(stem(outcome.index(), lines.length, outcome.address()) + ending);
    return Files.write(file, bytes, CREATE_NEW).toString();
  }

  /**
   * Returns a file name that sorts in the instances' order. The number makes it unique, and the
   * address, cut short, can add no separator.
   */
  static String stem(int index, int count, String address) {
    String number = String.valueOf(index + 1);
    String label = address.replaceAll("[^0-9A-Za-z.-]", "_");
    return "0".repeat(String.valueOf(count).length() - number.length())
        + number
        + "-"
        + label.substring(0, Math.min(label.length(), 100));
  }

  private Line line(Outcome outcome, @Nullable Answer answer, @Nullable Problem error) {
    String keying = ReportOption.word(outcome.keying());
    return new Line(outcome.address(), inputs.name(outcome.index()), keying, answer, error);
  }
}
