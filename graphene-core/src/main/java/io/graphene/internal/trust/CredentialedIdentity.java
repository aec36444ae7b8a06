package io.graphene.internal.trust;

import io.graphene.Identity;

/** What both kinds of {@link Identity} have. */
sealed interface CredentialedIdentity extends Identity permits EnrolledIdentity, PinnedIdentity {
  Credentials credentials();

  @Override
  default String name() {
    return credentials().record().name();
  }

  @Override
  default String keyId() {
    return credentials().record().id().toString();
  }
}
