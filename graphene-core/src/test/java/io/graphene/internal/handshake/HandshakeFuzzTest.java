package io.graphene.internal.handshake;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.KeyExchanges;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Writer;
import io.graphene.testing.FakeDirectory;
import io.graphene.testing.FixedKeys;
import io.graphene.testing.FuzzTarget;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;

/**
 * What lies inside Noise's envelope, for a real responder and a real initiator. The input is a
 * whole payload, which anyone can seal, or else one part of a payload that a member then signs.
 */
class HandshakeFuzzTest extends FuzzTarget {
  private static final Clock CLOCK = Clock.fixed(Instant.ofEpochSecond(1 << 30), ZoneOffset.UTC);
  private static final Terms TERMS = new Terms(1, Duration.ofHours(1), 1000);
  private static final Proposal PROPOSAL = new Proposal("orders", SuiteSpec.DEFAULT, false);

  private enum Part {
    PAYLOAD,
    FIELDS,
    DELEGATION
  }

  private final FakeDirectory clientKeys = FixedKeys.member("checkout", 1);
  private final FakeDirectory instanceKeys = FixedKeys.member("orders", 2);
  private final Party client = new Party(clientKeys, CLOCK, Runnable::run);
  private final Party instance = new Party(instanceKeys, CLOCK, Runnable::run);
  private final X25519Key sealingKey = instanceKeys.sealingSecret();
  private final List<SuiteSpec> suites = new ArrayList<>(List.of(SuiteSpec.DEFAULT));
  private final Responder responder;
  private final Initiator initiator;
  private final byte[] offer = offer(SuiteSpec.DEFAULT);
  private final byte[] acceptance;

  HandshakeFuzzTest() {
    super(150, 2, Reason.values());
    for (var exchange : List.of(Suite.KeyExchange.ECDHE_P256, Suite.KeyExchange.MODP_14)) {
      suites.add(SuiteSpec.custom(exchange, Suite.Signing.ED25519, Suite.Encryption.AES_256_GCM));
    }
    FakeDirectory.introduce(clientKeys, instanceKeys);
    Admission all = new Admission(name -> true, Set.copyOf(suites), true, true);
    responder = new Responder(instance, all, TERMS);
    initiator = Initiator.start(client, PROPOSAL, null).join();
    Suite.KeyExchange exchange = SuiteSpec.DEFAULT.exchanges().get(0);
    byte[] share =
        KeyExchanges.answer(exchange, FreshKeys.share(exchange).publicValue()).publicValue();
    acceptance = new Payload.Acceptance(false, List.of(share), TERMS).encode();
  }

  @Override
  protected List<byte[]> examples() {
    List<byte[]> examples = new ArrayList<>();
    suites.forEach(suite -> examples.add(tagged(2, offer(suite))));
    examples.add(tagged(3, acceptance));
    examples.add(tagged(4, delegation(false).write(new Writer()).toArray()));
    examples.add(tagged(5, delegation(true).write(new Writer()).toArray()));
    return examples;
  }

  @Override
  protected List<byte[]> nearMisses() {
    List<byte[]> signature = List.of(new byte[64]);
    var keys = clientKeys.self().record().keys();
    byte[] newcomer = new Payload.Offer(SuiteSpec.DEFAULT, true, List.of(), keys).encode();
    Writer refusal = new Writer().flag(false);
    new Refusal(Reason.NOT_ALLOWED, "no").write(refusal);
    Payload answer = new Payload(acceptance, delegation(true), signature);
    return List.of(
        tagged(
            0, new Payload(newcomer, delegation(false), signature).write(new Writer()).toArray()),
        tagged(1, answer.write(new Writer().flag(true)).toArray()),
        tagged(1, refusal.toArray()));
  }

  @Override
  protected void take(byte[] input) {
    Part part = Part.values()[choice(input, 6) / 2];
    boolean byInstance = choice(input, 2) == 1;
    byte[] bytes = rest(input);
    try {
      if (byInstance) {
        answer(part, bytes);
      } else {
        ask(part, bytes);
      }
    } catch (CompletionException e) {
      GrapheneException why = Failures.typed(e);
      if (why.reason() == Reason.INTERNAL && why.getCause() != null) {
        throw new AssertionError(why);
      }
      throw why;
    }

    assertThat(part).as("what was accepted with no signature").isNotEqualTo(Part.PAYLOAD);
    if (part == Part.FIELDS) {
      Reader in = new Reader(bytes);
      assertSame(
          byInstance ? Payload.Acceptance.read(in).encode() : Payload.Offer.read(in).encode(),
          bytes);
    }
  }

  private void ask(Part part, byte[] bytes) {
    NoiseNk noise = NoiseNk.forSealingKey(1, sealingKey.publicValue());
    X25519Key ephemeral = X25519Key.generate();
    noise.mix(ephemeral.publicValue(), ephemeral.agree(sealingKey.publicValue()));
    byte[] payload = part == Part.PAYLOAD ? bytes : signed(false, part, bytes, noise);

    if (responder.answer(new Message.Pub(1, noise.seal(payload)), null).join()
        instanceof Responder.Refused refused) {
      throw new CompletionException(refused.why());
    }
  }

  private void answer(Part part, byte[] bytes) {
    byte[] theirs = NoiseNk.ephemeralOf(initiator.pub().noise());
    NoiseNk noise = NoiseNk.forSealingKey(1, sealingKey.publicValue());
    noise.mix(theirs, sealingKey.agree(theirs));
    noise.open(initiator.pub().noise());
    X25519Key ephemeral = X25519Key.generate();
    noise.mix(ephemeral.publicValue(), ephemeral.agree(theirs));
    byte[] payload = part == Part.PAYLOAD ? bytes : tagged(1, signed(true, part, bytes, noise));

    initiator.share().finish(new Message.Ack(noise.seal(payload))).join();
  }

  private byte[] signed(boolean byInstance, Part part, byte[] bytes, NoiseNk noise) {
    byte[] fields = part == Part.FIELDS ? bytes : byInstance ? acceptance : offer;
    Delegation delegation = delegation(byInstance);
    if (part == Part.DELEGATION) {
      delegation = new Reader(bytes).whole(Delegation::read);
      assertSame(delegation.write(new Writer()).toArray(), bytes);
    }
    var signer = (byInstance ? instanceKeys : clientKeys).self();
    // With one layer, only Noise's hash and the fields go into the binding.
    byte[] binding =
        Transcript.start(SuiteSpec.DEFAULT, 1, sealingKey.publicValue(), Party.NOT_RENEWING)
            .said(new byte[0], noise.hash(), signer.record(), fields)
            .binding();
    List<byte[]> signatures = SignedDelegation.sign(signer, delegation, binding).signatures();
    return new Payload(fields, delegation, signatures).write(new Writer()).toArray();
  }

  private Delegation delegation(boolean byInstance) {
    return byInstance
        ? instance.delegate(true, instanceKeys.self(), "checkout", List.of())
        : client.delegate(false, clientKeys.self(), "orders", List.of());
  }

  private static byte[] offer(SuiteSpec suite) {
    List<byte[]> shares = List.of(FreshKeys.share(suite.exchanges().get(0)).publicValue());
    return new Payload.Offer(suite, false, shares, List.of()).encode();
  }
}
