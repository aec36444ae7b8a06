package io.graphene.internal.session;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.List;

/** A chain of steps, one for each connection of a session. A step cannot be had twice. */
final class Ratchet implements AutoCloseable {
  /** How many steps a client may leave unanswered, and so how many an instance looks ahead. */
  static final int WINDOW = 4;

  private static final int KEY = RecordCipher.KEY;

  private final SuiteSpec suite;
  private final Secret[] chains;

  /** Takes ownership of one chain for each layer. */
  Ratchet(SuiteSpec suite, List<Secret> chains) {
    this.suite = suite;
    this.chains = chains.toArray(new Secret[0]);
  }

  /** Returns the address of the step that {@link #advance} gives next. */
  SessionKey sessionKey(long route) {
    Writer seeds = new Writer();
    for (int i = 0; i < chains.length; i++) {
      Hash hash = suite.layers().get(i).hash();
      try (Secret seed = hash.prf(chains[i], Writer.labelled("graphene session key"))) {
        seeds.raw(seed.expose());
      }
    }
    return SessionKey.of(route, Hash.SHA_512.digest(seeds.view()));
  }

  /** Returns the next step, and erases what it came from. */
  Step advance() {
    Secret[] secrets = new Secret[chains.length];
    for (int i = 0; i < chains.length; i++) {
      try (Secret used = chains[i];
          Secret output =
              suite.layers().get(i).hash().prf(used, Writer.labelled("graphene step"))) {
        chains[i] = output.part(0, KEY);
        secrets[i] = output.part(KEY, KEY);
      }
    }
    return new Step(suite, secrets);
  }

  /** Returns a ratchet at the same step, which moves by itself. */
  Ratchet copy() {
    List<Secret> copies = new ArrayList<>(chains.length);
    for (Secret chain : chains) {
      copies.add(chain.part(0, KEY));
    }
    return new Ratchet(suite, copies);
  }

  @Override
  public void close() {
    for (Secret chain : chains) {
      chain.close();
    }
  }
}
