package io.graphene.internal.receipt;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.SignedDelegation;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Signs one session's outgoing messages and verifies its incoming ones, a batch at a time. It is
 * safe for many threads.
 */
public final class Notary {
  /** The most bytes of a SIGN frame, for each layer, that are not its signature. */
  private static final int FRAMING = 24;

  private static final byte[] NO_REQUEST = {};

  private final Agreement.Summary session;
  private final int frameRoom;
  private final boolean slow;
  private State state;

  /** A signed batch: its frame, and each message's receipt. */
  public record Batch(Frame.Sign frame, List<SignedReceipt> receipts) {}

  private sealed interface State {}

  private record Ready(SessionSigners signers, Direction outgoing, Direction incoming)
      implements State {}

  private record Resting(Secret packed) implements State {}

  /** Creates the notary of a session whose calls are signed. */
  public Notary(Agreement agreement, Agreement.Summary session) {
    this.session = session;
    state = load(SessionSigners.of(agreement));
    slow = session.proposal().suite().rootKeys().contains(Signing.SLH_DSA_128F);
    frameRoom =
        agreement.temporaryKeys().stream().mapToInt(key -> FRAMING + key.signatureSize()).sum();
  }

  /** Returns the most bytes that a SIGN frame takes. */
  public int frameRoom() {
    return frameRoom;
  }

  /** Returns whether signing takes tens of milliseconds, too long for an event loop. */
  public boolean isSlow() {
    return slow;
  }

  /** Packs its keys into a fifth of the room, until they are next needed. */
  public synchronized void rest() {
    if (state instanceof Ready ready) {
      state = new Resting(ready.signers.pack());
    }
  }

  /** Erases the keys if it is resting. Loaded ones may be in use, and are left to the collector. */
  public synchronized void erase() {
    if (state instanceof Resting resting) {
      resting.packed.close();
    }
  }

  /** Signs messages at a session age in milliseconds. See {@link Frame.Sign} for the number. */
  public Batch sign(long number, long age, List<Content> messages) {
    Ready ready = ready();
    List<byte[]> signatures = new ArrayList<>();
    List<SignedReceipt> receipts =
        ready.outgoing.attest(
            age,
            messages,
            (layer, time, root) -> {
              SigningKey key = ready.signers.temporaryKeys().get(layer);
              signatures.add(key.sign(Origin.signedPart(messages.size(), root)));
              return signatures.get(layer);
            });
    return new Batch(new Frame.Sign(number, age, signatures), receipts);
  }

  /**
   * Returns each message's receipt.
   *
   * @throws GrapheneException with {@link Reason#BAD_SIGNATURE} unless the frame signs them all
   */
  public List<SignedReceipt> verify(Frame.Sign frame, List<Content> messages) {
    if (messages.isEmpty()
        || frame.signatures().size() != session.proposal().suite().layers().size()) {
      throw Origin.untrue("is missing, or has the wrong count of signatures");
    }
    Direction incoming = ready().incoming;
    return incoming.attest(
        frame.age(),
        messages,
        (layer, time, root) -> {
          byte[] signature = frame.signatures().get(layer);
          incoming.origin.checkBatch(layer, time, messages.size(), root, signature);
          return signature;
        });
  }

  private synchronized Ready ready() {
    if (state instanceof Resting resting) {
      state = load(SessionSigners.unpack(resting.packed, session));
      resting.packed.close();
    }
    return (Ready) state;
  }

  private Ready load(SessionSigners signers) {
    return new Ready(
        signers,
        new Direction(signers.own(), session.peer().id(), signers.saltKeys()),
        new Direction(signers.peer(), session.own().id(), signers.saltKeys()));
  }

  /** Makes or checks one layer's signature over a root, and returns it. */
  private interface Seal {
    byte[] over(int layer, long time, byte[] root);
  }

  private final class Direction {
    final Origin origin;
    private final byte[][] contexts;
    private final List<Function<Writer, Secret>> salts = new ArrayList<>();

    Direction(SignedDelegation signer, KeyId recipient, List<Secret> saltKeys) {
      SuiteSpec suite = session.proposal().suite();
      origin = new Origin(signer, recipient, suite, session.hash());
      contexts = new byte[suite.layers().size()][];
      Arrays.setAll(contexts, origin::context);
      byte[] prefix = Writer.labelled("graphene salt").flag(origin.isResponse()).toArray();
      for (int layer = 0; layer < contexts.length; layer++) {
        salts.add(suite.layers().get(layer).hash().prfAfter(saltKeys.get(layer), prefix));
      }
    }

    List<SignedReceipt> attest(long age, List<Content> messages, Seal seal) {
      long time = origin.signer().delegation().time() + age;
      SignedReceipt.Proof[][] proofs = new SignedReceipt.Proof[messages.size()][contexts.length];
      for (int layer = 0; layer < contexts.length; layer++) {
        Hash hash = origin.suite().layers().get(layer).hash();
        List<Statement> statements = new ArrayList<>(messages.size());
        List<byte[]> leaves = new ArrayList<>(messages.size());
        for (Content message : messages) {
          Statement statement = state(layer, time, message);
          statements.add(statement);
          leaves.add(statement.hash(hash));
        }
        MerkleTree tree = new MerkleTree(hash, leaves);
        byte[] signature = seal.over(layer, time, tree.root());
        for (int i = 0; i < proofs.length; i++) {
          SignedReceipt request = messages.get(i).request();
          proofs[i][layer] =
              new SignedReceipt.Proof(
                  statements.get(i),
                  leaves.get(i),
                  request == null ? null : request.proofs().get(layer).statement(),
                  tree.path(i),
                  signature);
        }
      }
      List<SignedReceipt> receipts = new ArrayList<>(proofs.length);
      for (int i = 0; i < proofs.length; i++) {
        receipts.add(new SignedReceipt(origin, i, proofs.length, List.of(proofs[i])));
      }
      return receipts;
    }

    private Statement state(int layer, long time, Content message) {
      Secret salt = salts.get(layer).apply(new Writer(Long.BYTES).number(message.number()));
      SignedReceipt request = message.request();
      return new Statement(
          contexts[layer],
          message.number(),
          time,
          message.method(),
          message.headers(),
          message.status(),
          message.body().finish(layer),
          Arrays.copyOf(salt.expose(), Statement.SALT),
          request == null ? NO_REQUEST : request.proofs().get(layer).hash());
    }
  }
}
