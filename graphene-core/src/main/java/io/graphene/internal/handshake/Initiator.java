package io.graphene.internal.handshake;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.KeyShare;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.SealingKey;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of a handshake, from sending PUB until the answer. Each holder calls {@link
 * #finish} or {@link #erase} once, and the last to do so erases the ephemeral keys.
 */
public final class Initiator {
  private final Party party;
  private final Proposal proposal;
  private final X25519Key ephemeral = FreshKeys.x25519();
  private final List<KeyShare> shares;
  private final List<SigningKey> temporaryKeys;
  private final NoiseNk afterPub;
  private final Transcript transcript;
  private final AtomicInteger holders = new AtomicInteger(1);
  private final SignedDelegation own;
  private final Message.Pub pub;

  private Initiator(Party party, Proposal proposal, byte[] renewed, SealingKey sealingKey) {
    this.party = party;
    this.proposal = proposal;
    Credentials self = party.directory().self();
    proposal.suite().checkRootKeys(self.record().name(), self.record().keys());
    shares = proposal.suite().exchanges().stream().map(FreshKeys::share).toList();
    temporaryKeys = TemporaryKeys.of(self, proposal);
    NoiseNk noise = NoiseNk.forSealingKey(sealingKey.epoch(), sealingKey.publicValue());
    noise.mix(ephemeral.publicValue(), ephemeral.agree(sealingKey.publicValue()));
    byte[] fields =
        new Payload.Offer(
                proposal.suite(),
                proposal.signed(),
                shares.stream().map(KeyShare::publicValue).toList(),
                self.record().role() == Role.NEWCOMER ? self.record().keys() : List.of())
            .encode();
    Transcript offered =
        Transcript.start(proposal.suite(), sealingKey.epoch(), sealingKey.publicValue(), renewed)
            .said(ephemeral.publicValue(), noise.hash(), self.record(), fields);
    own =
        SignedDelegation.sign(
            self, party.delegate(false, self, proposal.name(), temporaryKeys), offered.binding());
    transcript = offered.signed(own);
    Payload payload = new Payload(fields, own.delegation(), own.signatures());
    pub = new Message.Pub(sealingKey.epoch(), noise.seal(payload.write(new Writer()).toArray()));
    afterPub = noise;
  }

  /** Starts a new session, or the renewal of an old one. */
  public static CompletableFuture<Initiator> start(
      Party party, Proposal proposal, Agreement.@Nullable Summary old) {
    byte[] renewed = old == null ? Party.NOT_RENEWING : old.hash();
    return party
        .directory()
        .sealingKey(proposal.name())
        .thenApplyAsync(key -> new Initiator(party, proposal, renewed, key), party.workers());
  }

  /** Returns the PUB. If it must be sent again, it is sent byte for byte. */
  public Message.Pub pub() {
    return pub;
  }

  /** Adds a holder, so that the same PUB can go to one more instance. Only a holder may call it. */
  public Initiator share() {
    holders.incrementAndGet();
    return this;
  }

  /** Takes one instance's answer to the PUB, and gives up this holder's claim whatever it was. */
  public CompletableFuture<Agreement> finish(Message answer) {
    NoiseNk noise = new NoiseNk(afterPub);
    return CompletableFuture.completedFuture(answer)
        .thenComposeAsync(message -> read(noise, message), party.workers())
        .whenComplete((agreement, failure) -> {
          noise.close();
          erase();
        });
  }

  /** Gives up the claim of a holder that will get no answer. */
  public void erase() {
    if (holders.decrementAndGet() == 0) {
      ephemeral.close();
      shares.forEach(KeyShare::close);
      afterPub.close();
    }
  }

  private CompletableFuture<Agreement> read(NoiseNk noise, Message answer) {
    if (answer instanceof Message.ClearErr err) {
      throw refusedUnread(err.reason());
    }
    byte[] message;
    if (answer instanceof Message.Ack ack) {
      message = ack.answer();
    } else if (answer instanceof Message.SealedErr err) {
      message = err.noise();
    } else {
      throw Reader.malformed(answer.type() + " does not answer PUB");
    }
    byte[] theirEphemeral = NoiseNk.ephemeralOf(message);
    noise.mix(theirEphemeral, ephemeral.agree(theirEphemeral));
    byte[] noiseHash = noise.hash();
    Reader in = new Reader(noise.open(message));
    boolean accepted = in.flag();
    // Noise does not cover the message's type, so the payload repeats it.
    if (accepted != (answer instanceof Message.Ack)) {
      throw new GrapheneException(Reason.TAMPERED, "an answer to PUB has had its type changed");
    }
    if (!accepted) {
      throw in.whole(Refusal::read).toException(false);
    }
    Payload payload = in.whole(Payload::read);
    return party.after(
        party.directory().record(payload.delegation().signerKey()),
        record ->
            accept(
                noise,
                payload,
                record,
                transcript.said(theirEphemeral, noiseHash, record, payload.fields())));
  }

  private Agreement accept(NoiseNk noise, Payload payload, KeyRecord record, Transcript answered) {
    SignedDelegation proof = payload.boundTo(record, answered);
    VerifiedPeer peer =
        VerifiedPeer.verify(
            proof, own.delegation(), proposal.suite(), proposal.signed(), party.clock().millis());
    party.directory().checkStanding(peer.record().id());
    Payload.Acceptance acceptance = new Reader(payload.fields()).whole(Payload.Acceptance::read);
    if (acceptance.signed() != proposal.signed() || acceptance.shares().size() != shares.size()) {
      throw Reader.malformed("ACK does not match its PUB");
    }
    List<Secret> shared =
        IntStream.range(0, shares.size())
            .mapToObj(i -> shares.get(i).agree(acceptance.shares().get(i)))
            .toList();
    byte[] hash = answered.signed(proof).finish(noise.hash());
    return Agreement.conclude(
        proposal, acceptance.terms(), hash, noise, shared, own, temporaryKeys, peer);
  }

  private GrapheneException refusedUnread(Reason reason) {
    if (reason != Reason.WRONG_SERVER) {
      return new Refusal(reason, "").toException(false);
    }
    party.directory().doubtSealingKey(proposal.name());
    return new GrapheneException(
        reason,
        "the server there cannot open a message for "
            + proposal.name()
            + "; check the name and the address");
  }
}
