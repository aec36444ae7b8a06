package io.graphene.cli.command;

/** Where a service hears that it should stop or reload. */
public interface Signals {
  /** Runs an action on SIGTERM or SIGINT, in place of ending the process. */
  void onStop(Runnable action);

  /** Runs an action on SIGHUP, in place of ending the process. */
  void onReload(Runnable action);
}
