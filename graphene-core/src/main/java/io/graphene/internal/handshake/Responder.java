package io.graphene.internal.handshake;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.KeyExchanges;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The instance's side of handshakes. It keeps nothing between them, and is safe for many threads.
 */
public final class Responder {
  private final Party party;
  private final Admission admission;
  private final Terms terms;

  /** How a PUB is answered. */
  public sealed interface Answer {
    /** Returns the ACK or ERR to send. */
    Message message();

    /** Erases the secrets of an answer that will not be sent. */
    default void discard() {
      if (this instanceof Accepted accepted) {
        accepted.agreement().erase();
      }
    }
  }

  /** The PUB was accepted. */
  public record Accepted(Message message, Agreement agreement) implements Answer {}

  /** The PUB was refused. */
  public record Refused(Message message, GrapheneException why) implements Answer {}

  /** Creates a responder that offers these terms to every caller that it admits. */
  public Responder(Party party, Admission admission, Terms terms) {
    this.party = party;
    this.admission = admission;
    this.terms = terms;
  }

  /** Answers a PUB for a new session, or for the renewal of an old one. The future never fails. */
  public CompletableFuture<Answer> answer(Message.Pub pub, Agreement.@Nullable Summary old) {
    return party
        .directory()
        .sealingSecret(pub.epoch())
        .thenComposeAsync(key -> new Opened(pub, key, old).answer(), party.workers())
        .exceptionally(failure -> {
          GrapheneException why = Failures.typed(failure);
          return new Refused(new Message.ClearErr(why.reason()), why);
        });
  }

  /** One PUB that was sealed to this name. */
  private final class Opened {
    private final long epoch;
    private final byte[] sealedTo;
    private final NoiseNk noise;
    private final byte[] theirEphemeral;
    private final byte[] noiseHash;
    private final byte[] plaintext;
    private final Agreement.@Nullable Summary old;
    private final byte[] renewed;

    Opened(Message.Pub pub, X25519Key sealingKey, Agreement.@Nullable Summary old) {
      this.old = old;
      epoch = pub.epoch();
      sealedTo = sealingKey.publicValue();
      renewed = old == null ? Party.NOT_RENEWING : old.hash();
      theirEphemeral = NoiseNk.ephemeralOf(pub.noise());
      noise = NoiseNk.forSealingKey(epoch, sealedTo);
      noise.mix(theirEphemeral, sealingKey.agree(theirEphemeral));
      noiseHash = noise.hash();
      try {
        plaintext = noise.open(pub.noise());
      } catch (GrapheneException e) {
        noise.close();
        throw new GrapheneException(Reason.WRONG_SERVER, "PUB is not sealed to this name", e);
      }
    }

    CompletableFuture<Answer> answer() {
      return CompletableFuture.completedFuture(plaintext)
          .thenCompose(this::identify)
          .exceptionally(failure -> refuse(Failures.typed(failure)))
          .whenComplete((answer, failure) -> noise.close());
    }

    private CompletableFuture<Answer> identify(byte[] bytes) {
      Payload payload = new Reader(bytes).whole(Payload::read);
      Payload.Offer offer = new Reader(payload.fields()).whole(Payload.Offer::read);
      KeyId key = payload.delegation().signerKey();
      CompletableFuture<KeyRecord> lookup;
      if (offer.newcomerKeys().isEmpty()) {
        lookup = party.directory().record(key);
      } else if (admission.newcomers()) {
        lookup = CompletableFuture.completedFuture(KeyRecord.newcomer(offer.newcomerKeys()));
      } else {
        throw new GrapheneException(Reason.UNKNOWN_KEY, "key " + key + " has not enrolled");
      }
      return party.after(lookup, record -> admit(payload, record, offer));
    }

    private Answer admit(Payload payload, KeyRecord caller, Payload.Offer offer) {
      Transcript offered =
          Transcript.start(offer.suite(), epoch, sealedTo, renewed)
              .said(theirEphemeral, noiseHash, caller, payload.fields());
      SignedDelegation proof = payload.boundTo(caller, offered);
      Credentials self = party.directory().selfFor(epoch);
      String callerName = caller.name();
      Proposal proposal = new Proposal(self.record().name(), offer.suite(), offer.signed());
      // Authenticate first: a stranger learns nothing of the policy, and costs no new key.
      VerifiedPeer peer =
          VerifiedPeer.verify(
              proof,
              party.delegate(true, self, callerName, List.of()),
              offer.suite(),
              offer.signed(),
              party.clock().millis());
      party.directory().checkStanding(peer.record().id());
      party.directory().checkStanding(self.record().id());
      admission.check(peer.record(), proposal);
      offer.suite().checkRootKeys(proposal.name(), self.record().keys());
      if (old != null
          && !(old.proposal().equals(proposal) && old.peer().name().equals(callerName))) {
        throw Reader.malformed("a renewal changes a name, the suite or the signing mode");
      }
      return accept(self, proposal, peer, offered.signed(proof), exchangeKeys(offer));
    }

    private List<KeyExchanges.Answer> exchangeKeys(Payload.Offer offer) {
      List<Suite.KeyExchange> exchanges = offer.suite().exchanges();
      if (offer.shares().size() != exchanges.size()) {
        throw Reader.malformed("PUB's key shares do not match its suite");
      }
      return IntStream.range(0, exchanges.size())
          .mapToObj(i -> KeyExchanges.answer(exchanges.get(i), offer.shares().get(i)))
          .toList();
    }

    private Answer accept(
        Credentials self,
        Proposal proposal,
        VerifiedPeer peer,
        Transcript offered,
        List<KeyExchanges.Answer> answers) {
      List<SigningKey> temporaryKeys = TemporaryKeys.of(self, proposal);
      List<byte[]> shares = answers.stream().map(KeyExchanges.Answer::publicValue).toList();
      byte[] fields = new Payload.Acceptance(proposal.signed(), shares, terms).encode();
      byte[] ephemeral = mixFreshEphemeral();
      Transcript answered = offered.said(ephemeral, noise.hash(), self.record(), fields);
      SignedDelegation own =
          SignedDelegation.sign(
              self,
              party.delegate(true, self, peer.record().name(), temporaryKeys),
              answered.binding());
      Payload payload = new Payload(fields, own.delegation(), own.signatures());
      Message ack = new Message.Ack(noise.seal(payload.write(new Writer().flag(true)).toArray()));
      List<Secret> shared = answers.stream().map(KeyExchanges.Answer::secret).toList();
      byte[] hash = answered.signed(own).finish(noise.hash());
      return new Accepted(
          ack, Agreement.conclude(proposal, terms, hash, noise, shared, own, temporaryKeys, peer));
    }

    private Answer refuse(GrapheneException why) {
      // The caller may be anyone, and the directory's own words name the key server.
      Refusal refusal =
          why.reason() == Reason.KEY_SERVER_UNAVAILABLE
              ? new Refusal(why.reason(), "the instance cannot reach its key server")
              : Refusal.of(why);
      Writer payload = new Writer().flag(false);
      refusal.write(payload);
      // Never under PUB's own key: a replayed PUB would then repeat a nonce.
      mixFreshEphemeral();
      return new Refused(new Message.SealedErr(noise.seal(payload.toArray())), why);
    }

    /** Returns the public half of the new key. */
    private byte[] mixFreshEphemeral() {
      try (X25519Key ephemeral = FreshKeys.x25519()) {
        noise.mix(ephemeral.publicValue(), ephemeral.agree(theirEphemeral));
        return ephemeral.publicValue();
      }
    }
  }
}
