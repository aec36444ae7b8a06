package io.graphene.internal.trust;

import io.graphene.internal.crypto.SigningKey;
import java.util.List;

/** A member's own key record, and the private keys that go with it. */
public record Credentials(KeyRecord record, List<SigningKey> keys) {}
