package io.graphene.cli.command;

/** A command's own failure, which exits with 1. Its message names the cause and the fix. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }
}
