package io.graphene.benchmarks.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/** Puts its standard input into a marked section of docs/benchmarks.md. */
public final class Main {
  private Main() {}

  /** Takes the section's name. */
  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      System.err.println("usage: bin/benchmark NAME | bin/benchmark page SECTION");
      System.exit(2);
    }
    try {
      Page.docs(arguments[0]).replace(new String(System.in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      System.err.println("benchmark: " + e.getMessage());
      System.exit(1);
    }
  }
}
