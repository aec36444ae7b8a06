package io.graphene.cli.fanout;

import io.graphene.cli.command.Terminal;

/** One line on standard error that redraws itself. It is silent unless a person is watching. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;

  private final Terminal terminal;
  private final int total;
  private int done;
  private int failed;

  ProgressBar(Terminal terminal, int total) {
    this.terminal = terminal;
    this.total = total;
    draw();
  }

  /** Counts a task that has ended. */
  void advance(boolean succeeded) {
    done++;
    failed += succeeded ? 0 : 1;
    draw();
  }

  @Override
  public void close() {
    if (terminal.interactive()) {
      terminal.err().println();
    }
  }

  private void draw() {
    if (terminal.interactive()) {
      int filled = done * WIDTH / total;
      String bar = "#".repeat(filled) + "-".repeat(WIDTH - filled);
      terminal.err().print("\r[%s] %s/%s done, %s failed".formatted(bar, done, total, failed));
      terminal.err().flush();
    }
  }
}
