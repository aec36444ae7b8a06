package io.graphene.cli.keys;

import io.graphene.Identity;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.IdentityOption;
import io.graphene.client.internal.directory.Admin;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that asks the key server for something, as an identity. */
abstract class AdminAction extends Action {
  @Mixin private final IdentityOption identity = new IdentityOption();

  @Option(
      names = "--key-server",
      paramLabel = "HOST:PORT",
      split = ",",
      description =
          "Where to reach the key server, in place of the addresses that the identity has.")
  private List<String> keyServers = new ArrayList<>();

  final Identity identity() {
    Identity loaded = Identity.load(identity.folder());
    return keyServers.isEmpty() ? loaded : loaded.withKeyServers(keyServers.toArray(String[]::new));
  }

  final <T> T ask(Function<Admin, T> request) {
    try (Admin admin = new Admin(identity())) {
      return request.apply(admin);
    }
  }
}
