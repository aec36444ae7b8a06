package io.graphene.cli.command;

import io.graphene.Identity;
import io.graphene.internal.netty.Address;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flag {@code --key-server}, to mix into a command. */
public final class KeyServerOption {
  @Option(
      names = "--key-server",
      paramLabel = "HOST:PORT",
      split = ",",
      hideParamSyntax = true,
      description = "Reaches the key server here, not where the identity enrolled. Repeatable.")
  private List<Address> addresses = new ArrayList<>();

  /** Returns the identity with these key servers, if any were given. */
  public Identity applyTo(Identity identity) {
    return addresses.isEmpty()
        ? identity
        : identity.withKeyServers(addresses.stream().map(Address::toString).toArray(String[]::new));
  }
}
