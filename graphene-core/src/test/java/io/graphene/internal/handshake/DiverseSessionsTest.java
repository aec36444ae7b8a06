package io.graphene.internal.handshake;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiverseSessionsTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void aHandshakeAndItsRenewalFollowTheDocumentedFormulas(int families) {
    World world = world(families);
    Agreement old = null;

    for (int round = 0; round < 2; round++) {
      DocumentedClient client =
          new DocumentedClient(world, diverse(families), old == null ? new byte[0] : old.hash());
      var accepted =
          (Responder.Accepted)
              world.time.await(
                  world.responder().answer(client.pub, old == null ? null : old.summary()));
      Agreement documented = client.finish((Message.Ack) accepted.message());
      old = accepted.agreement();

      assertThat(old.hash()).hasSize(64 * families).isEqualTo(documented.hash());
      assertThat(bytes(old.chains())).isDeepEqualTo(bytes(documented.chains()));
      assertThat(bytes(old.saltKeys())).isDeepEqualTo(bytes(documented.saltKeys()));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aRenewalIsBoundToEachFamilysHashOfTheOldSession(int family) {
    World world = world(4);
    Agreement old = agree(world, 4);
    byte[] collidesInAllOthers = old.hash().clone();
    collidesInAllOthers[64 * family] ^= 1;
    Message.Pub pub = new DocumentedClient(world, diverse(4), collidesInAllOthers).pub;

    var refused =
        (Responder.Refused) world.time.await(world.responder().answer(pub, old.summary()));

    assertThat(refused.why().reason()).isEqualTo(Reason.BAD_SIGNATURE);
  }

  @Test
  void theSessionKeyDependsOnEveryLayer() {
    Agreement real = agree(world(4), 4);
    List<String> keys = new ArrayList<>();

    for (int changed = -1; changed < 4; changed++) {
      List<Secret> chains =
          new Theft(4, changed)
              .loot(
                  real.chains().stream().map(chain -> chain.part(0, 32)).toList(),
                  i -> new Secret(new byte[32]));
      Agreement other =
          new Agreement(
              real.proposal(),
              real.terms(),
              real.hash(),
              real.own(),
              real.temporaryKeys(),
              real.peer(),
              chains,
              real.saltKeys());
      keys.add(Arrays.toString(new ClientSession(other, 0).reconnect().recon().key().bytes()));
    }

    assertThat(keys).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void aConnectionRenewsAndItsReceiptsNameTheSuite(int families) {
    World world = world(families);
    world.lifetime = Duration.ofSeconds(20);
    World.Client client = client(world, diverse(families));
    client.call("first");
    world.time.pass(Duration.ofSeconds(19));

    Response response = client.call(Request.of("echo", new byte[70_000]));

    Receipt receipt = Receipt.parse(response.receipt().orElseThrow().toJson());
    assertThat(world.handshakes).isEqualTo(2);
    assertThat(world.wires).hasSize(1);
    assertThat(receipt.verify(world.clientKeys.anchor())).isEqualTo(Receipt.Revocation.NOT_REVOKED);
    assertThat(receipt.suite()).isEqualTo(diverse(families));
    assertThat(receipt.matchesResponse(new byte[70_000])).isTrue();
  }

  @Test
  void onePubGivesEachInstanceThatAnswersItASessionOfItsOwn() {
    World world = world(2);
    Party party = world.party(world.clientKeys, () -> Duration.ZERO);
    Proposal proposal = new Proposal(World.SERVICE, diverse(2), true);
    Initiator shared = world.time.await(Initiator.start(party, proposal, null)).share();
    List<byte[]> chains = new ArrayList<>();

    for (int i = 0; i < 2; i++) {
      var accepted =
          (Responder.Accepted) world.time.await(world.responder().answer(shared.pub(), null));
      byte[][] own = bytes(world.time.await(shared.finish(accepted.message())).chains());

      assertThat(own).isDeepEqualTo(bytes(accepted.agreement().chains()));
      chains.addAll(List.of(own));
    }
    assertThat(chains.stream().map(Arrays::toString)).hasSize(4).doesNotHaveDuplicates();
  }

  @Test
  void aDiverseIdentityServesEveryLessDiverseSuite() {
    World world = world(3);
    List<SuiteSpec> suites = List.of(SuiteSpec.DEFAULT, SuiteSpec.PAPER, SuiteSpec.DIVERSE_2);
    world.admission = new Admission(name -> true, Set.copyOf(suites), false, false);

    for (SuiteSpec suite : suites) {
      Response response = client(world, suite).call(World.request("hello"));
      assertThat(response.receipt().orElseThrow().suite()).isEqualTo(suite);
    }
  }

  @Test
  void anInstanceThatDoesNotAcceptTheSuiteSaysWhatItDoesAndNothingFallsBack() {
    World world = world(3);

    GrapheneException failure = failureOf(() -> client(world, diverse(2)).call("hello"));

    assertThat(failure.reason()).isEqualTo(Reason.UNSUPPORTED_SUITE);
    assertThat(failure)
        .hasMessageContaining("accept the suite diverse-2; use default or diverse-3");
    assertThat(world.wires).hasSize(1);
    assertThat(world.lastWire().client.sentTypes()).containsExactly(MessageType.PUB);
  }

  @Test
  void eitherSideIsToldWhichOfItsOwnRootKeysIsMissing() {
    World client = world(3);
    client.clientKeys.rotate(Theft.member("prod/checkout", 1));
    World instance = world(3);
    instance.instanceKeys.rotate(Theft.member(World.SERVICE, 2));

    assertThat(failureOf(() -> client(client, diverse(3)).call("hello")))
        .hasMessageContaining("prod/checkout has no ml-dsa-65 or rsa-3072 root key")
        .hasMessageContaining("--suite diverse-3");
    assertThat(failureOf(() -> client(instance, diverse(3)).call("hello")))
        .hasMessageContaining("prod/orders has no rsa-3072 root key");
  }

  @Test
  void aPeerThatSkipsItsOwnCheckOfRootKeysIsRefused() {
    World world = world(2);
    world.clientKeys.rotate(Theft.member("prod/checkout", 1));
    world.instanceKeys.learn(world.clientKeys);
    DocumentedClient client = new DocumentedClient(world, diverse(2), new byte[0]);

    var refused = (Responder.Refused) world.time.await(world.responder().answer(client.pub, null));

    assertThat(refused.why()).hasMessageContaining("prod/checkout has no ml-dsa-65 root key");
    // Clients and verifiers of receipts make this same check.
    assertThat(reasonOf(() -> client.own.verify(diverse(2), true)))
        .isEqualTo(Reason.UNSUPPORTED_SUITE);
  }

  @Test
  void onlyAnRsaTemporaryKeyIsSharedAndOnlyByOneMember() {
    Proposal proposal = new Proposal(World.SERVICE, diverse(3), true);
    Credentials member = Theft.member("prod/checkout", 3);

    List<SigningKey> one = TemporaryKeys.of(member, proposal);
    List<SigningKey> next = TemporaryKeys.of(member, proposal);

    assertThat(next).containsOnlyOnce(one.get(2)).doesNotContain(one.get(0), one.get(1));
    assertThat(TemporaryKeys.of(Theft.member(World.SERVICE, 3), proposal))
        .doesNotContainAnyElementsOf(one);
  }

  private static Agreement agree(World world, int families) {
    Message.Pub pub = new DocumentedClient(world, diverse(families), new byte[0]).pub;
    return ((Responder.Accepted) world.time.await(world.responder().answer(pub, null))).agreement();
  }

  private static World world(int families) {
    return new Theft(families, 0).world();
  }

  private static SuiteSpec diverse(int families) {
    return SuiteSpec.parse("diverse-" + families);
  }

  private static World.Client client(World world, SuiteSpec suite) {
    return world.client(world.clientKeys, new Proposal(World.SERVICE, suite, true));
  }

  private static byte[][] bytes(List<Secret> secrets) {
    return secrets.stream().map(Secret::expose).toArray(byte[][]::new);
  }
}
