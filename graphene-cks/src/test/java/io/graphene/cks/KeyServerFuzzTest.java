package io.graphene.cks;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.json.Json;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Root;
import io.graphene.testing.FakeDirectory;
import io.graphene.testing.FixedKeys;
import io.graphene.testing.FuzzTarget;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A running key server's requests. The first byte picks the call and who makes it. */
class KeyServerFuzzTest extends FuzzTarget {
  private static final int ADMIN = 0;
  private static final int MEMBER = 1;
  private static final int NEWCOMER = 2;
  private static final int CALLERS = 3;
  private static final List<String> KEY = List.of("ab".repeat(16));

  /** A call, the last of the three callers that may make it, and a request. */
  private record Sample(Call<?, ?> call, int widest, Object request) {}

  private final List<SigningKey> successor = FixedKeys.root(1);
  private final List<Sample> samples =
      List.of(
          new Sample(Call.ROOTS, NEWCOMER, new Call.Nothing()),
          new Sample(Call.ENROL, NEWCOMER, new Call.Join(new byte[32])),
          new Sample(Call.FEED, MEMBER, new Call.FeedQuery(1, 0, 0)),
          new Sample(Call.RECORDS, MEMBER, new Call.Keys(KEY)),
          new Sample(Call.SEALING_KEYS, MEMBER, new Call.NameList(List.of("orders"))),
          new Sample(Call.SEALING_SECRETS, MEMBER, new Call.Nothing()),
          new Sample(
              Call.ROTATE,
              MEMBER,
              new Call.Successor(
                  List.of(successor.get(0).verifyingKey().encoded()),
                  Signatures.sign(successor, new byte[1]))),
          new Sample(Call.RESEAL, ADMIN, new Call.Name("orders")),
          new Sample(Call.ADD_TOKEN, ADMIN, new Call.Grant("cd".repeat(32), "a/b", 60_000, 1)),
          new Sample(Call.REVOKE_NAME, ADMIN, new Call.Name("nobody")),
          new Sample(Call.REVOKE_KEYS, ADMIN, new Call.Revocation(KEY, true)),
          new Sample(Call.MEMBERS, ADMIN, new Call.MemberQuery("orders", "a", KEY.get(0))),
          new Sample(Call.AUDIT, ADMIN, new Call.AuditQuery(1_000_000)));

  private final List<ClientRuntime> callers = new ArrayList<>();
  private Fleet fleet;

  KeyServerFuzzTest() {
    super(200, 8);
  }

  @BeforeAll
  void start(@TempDir Path folder) {
    fleet = new Fleet(folder).init();
    EnrolledIdentity admin = EnrolledIdentity.of(Identity.load(fleet.folder().adminFolder()));
    Root root = admin.roots().newest();
    for (Credentials credentials :
        List.of(
            admin.credentials(),
            EnrolledIdentity.of(fleet.enrol("orders")).credentials(),
            Credentials.newcomer(Credentials.generateKeys(Suite.DEFAULT)))) {
      FakeDirectory keys = new FakeDirectory(credentials, X25519Key.generate());
      keys.learn(root.record(), root.sealingKey());
      Proposal proposal = new Proposal(Names.KEY_SERVER, SuiteSpec.DEFAULT, false);
      ClientSettings settings = ClientSettings.of(proposal, ConnectionPolicy.KEEP_OPEN);
      callers.add(
          fleet.keep(
              new ClientRuntime(
                  keys, Clock.systemUTC(), settings, admin.keyServers(), Resolver.SYSTEM)));
    }
  }

  @AfterAll
  void stop() {
    fleet.close();
  }

  @Override
  protected List<byte[]> examples() {
    List<byte[]> examples = new ArrayList<>();
    for (int i = 0; i < samples.size(); i++) {
      Sample sample = samples.get(i);
      examples.add(tagged(CALLERS * i + sample.widest, Json.write(sample.request)));
    }
    return examples;
  }

  @Override
  protected void take(byte[] input) {
    int choice = choice(input, CALLERS * samples.size());
    Sample sample = samples.get(choice / CALLERS);
    int caller = choice % CALLERS;
    if (wouldRevokeACaller(sample, input)) {
      return;
    }
    Request request = Request.of(sample.call.method(), rest(input));
    Response response;
    try {
      // The feed may rightly keep its caller waiting.
      boolean waits = sample.call.equals(Call.FEED);
      response = callers.get(caller).send(waits ? request.timeout(Duration.ofMillis(20)) : request);
    } catch (GrapheneException e) {
      if (sample.call.equals(Call.FEED) && e.reason() == Reason.DEADLINE_EXCEEDED) {
        return;
      }
      throw e;
    }

    if (response.status() == Call.REFUSED) {
      Call.Refused refused = Json.read(response.body(), Call.Refused.class, "the refusal");
      assertThat(refused.reason())
          .as("the server blames itself")
          .isNotIn(Reason.KEY_SERVER_UNAVAILABLE.code(), Reason.INTERNAL.code());
    } else {
      assertThat(caller).as("who may call %s", sample.call).isLessThanOrEqualTo(sample.widest);
      Json.read(response.body(), sample.call.answer(), "the answer");
    }
  }

  private static boolean wouldRevokeACaller(Sample sample, byte[] input) {
    try {
      return sample.call.equals(Call.REVOKE_NAME)
          && List.of("orders", Names.ADMIN)
              .contains(Names.parse(Json.read(rest(input), Call.Name.class, "it").name()));
    } catch (GrapheneException | IllegalArgumentException notAName) {
      return false;
    }
  }
}
