package io.graphene.cli.soak;

import io.graphene.Receipt;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * Compares what callers were told with what ran, for each signed call that is not idempotent. Such
 * a call carries a number, which the instance that runs it leaves behind in a receipt.
 */
final class Ledger {
  static final String HEADER = "soak-call";

  private final Findings findings;
  private final BitSet ran = new BitSet();
  private final BitSet answered = new BitSet();
  private final BitSet deniedRunning = new BitSet();
  private int calls;

  Ledger(Findings findings) {
    this.findings = findings;
  }

  synchronized int nextNumber() {
    return calls++;
  }

  synchronized void answered(int call) {
    answered.set(call);
  }

  synchronized void failed(int call, boolean mayHaveRun) {
    deniedRunning.set(call, !mayHaveRun);
  }

  synchronized void ran(int call) {
    if (ran.get(call)) {
      findings.add("call " + call + " ran twice");
    }
    ran.set(call);
  }

  /** Counts the receipts in these folders, and deletes them. */
  void collect(List<Path> folders) throws IOException {
    for (Path folder : folders) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.json")) {
        for (Path file : files) {
          String number = Receipt.parse(Files.readAllBytes(file)).headers().get(HEADER);
          Files.delete(file);
          if (number != null) {
            ran(Integer.parseInt(number));
          }
        }
      }
    }
  }

  /** Adds its findings and returns its report, once every receipt has been collected. */
  synchronized String judge() {
    answered.stream()
        .filter(call -> !ran.get(call))
        .forEach(call -> findings.add("call " + call + " was answered, but never ran"));
    deniedRunning.stream()
        .filter(ran::get)
        .forEach(call -> findings.add("call " + call + " ran, but its caller was told otherwise"));
    return "Calls that must run at most once: %,d made, %,d ran, %,d answered"
        .formatted(calls, ran.cardinality(), answered.cardinality());
  }
}
