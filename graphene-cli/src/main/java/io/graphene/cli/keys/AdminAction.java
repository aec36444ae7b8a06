package io.graphene.cli.keys;

import io.graphene.Identity;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.IdentityOption;
import io.graphene.cli.command.KeyServerOption;
import io.graphene.client.internal.directory.Admin;
import java.util.function.Function;
import picocli.CommandLine.Mixin;

/** A command that asks the key server for something, as an identity. */
abstract class AdminAction extends Action {
  @Mixin private final IdentityOption identity = new IdentityOption();
  @Mixin private final KeyServerOption keyServer = new KeyServerOption();

  final Identity identity() {
    return keyServer.applyTo(identity.load());
  }

  final <T> T ask(Function<Admin, T> request) {
    try (Admin admin = new Admin(identity())) {
      return request.apply(admin);
    }
  }
}
