package io.graphene.cli.soak;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Pattern;

/** One member of the fleet, through each of the processes that it has in turn. */
final class Server {
  static final String ANY_PORT = "127.0.0.1:0";

  private static final Pattern TROUBLE =
      Pattern.compile("\\bERROR\\b|LEAK|OutOf\\w*Memory|^\\tat ");

  final String name;

  private final Function<String, Cli> command;
  private final Path log;
  private final Findings findings;
  private volatile Running process;

  /** Takes what makes its command from the address to listen on. */
  Server(String name, Function<String, Cli> command, Path folder, Findings findings) {
    this.name = name;
    this.command = command;
    this.log = folder.resolve(name + ".log");
    this.findings = findings;
  }

  /** Starts a process, and waits until it listens. */
  void start(String address) {
    Running next = command.apply(address).with("--status", ANY_PORT).start();
    process = next;
    next.address();
  }

  Running process() {
    return process;
  }

  String address() {
    return process.address();
  }

  /** Ends its process with SIGKILL or SIGTERM, and checks how that process fared. */
  void end(boolean kill) throws IOException {
    if (!process.isAlive()) {
      findings.add(name + " exited by itself, with code " + process.result().code());
    } else if (kill) {
      process.kill();
    } else if (process.stop().code() != 0) {
      findings.add(name + " answered SIGTERM with code " + process.result().code());
    }
    String said = process.out() + process.err();
    Files.writeString(log, said, CREATE, APPEND);
    said.lines()
        .filter(TROUBLE.asPredicate())
        .findFirst()
        .ifPresent(line -> findings.add(name + " logged: " + line));
  }
}
