package io.graphene.instance.fanout;

import static io.graphene.instance.fanout.Cluster.reason;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.internal.Directories;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.handshake.Terms;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Instances that share a PUB share no traffic keys. Calls are unsigned here, so that only the keys
 * stand in a forger's way.
 */
@Timeout(120)
class IsolationTest {
  private final Cluster cluster = new Cluster();
  private final List<Spy> spies = new ArrayList<>();
  private CompletableFuture<List<Outcome>> step;

  @BeforeEach
  void runTheRound() throws IOException {
    for (Identity member : cluster.members) {
      spies.add(new Spy(member));
    }
    var client = cluster.client(spies.stream().map(spy -> spy.listener.getLocalPort()).toList());
    FanOut fanOut = cluster.build(FanOut.builder(client.unsigned()).concurrency(spies.size()));
    step = fanOut.sendAsync(Cluster.tasks("echo", spies.size()));
    for (Spy spy : spies) {
      spy.shakeHands();
    }
    for (Spy spy : spies) {
      spy.listenUntilItsTask();
    }
  }

  @AfterEach
  void stop() throws IOException {
    for (Spy spy : spies) {
      spy.close();
    }
    cluster.close();
  }

  @Test
  void allInstancesGetTheSamePubByteForByte() {
    assertThat(spies).allSatisfy(spy -> assertThat(spy.pub).isEqualTo(spies.get(0).pub));
  }

  @Test
  void anInstancesSecretsOpenItsOwnTaskAndNoOthers() {
    for (Spy reader : spies) {
      for (int i = 0; i < spies.size(); i++) {
        Spy owner = spies.get(i);
        if (reader.equals(owner)) {
          assertThat(taskIn(owner.records, reader.keys())).isEqualTo("task " + i);
        } else {
          assertCannotOpen(owner.records, reader.keys());
        }
      }
    }
  }

  @Test
  void replayingThePubToItselfGivesAnInstanceNobodysKeys() {
    Agreement replayed = spies.get(0).answer().agreement();

    spies.forEach(owner -> assertCannotOpen(owner.records, keysOf(replayed)));
  }

  @Test
  void anInstancesSecretsSealItsOwnResponseAndNoOthers() throws IOException {
    Writer reply = new Writer();
    new Frame.Reply(1, 0, 0, Map.of(), new Frame.Body(4, Slice.of("mine".getBytes(UTF_8))))
        .write(reply);
    byte[] sealed =
        spies.get(0).keys().fromInstance().sealRecord(MessageType.RES, false, reply.view()).copy();

    for (Spy spy : spies) {
      spy.listener.close();
      spy.socket.getOutputStream().write(sealed);
    }

    assertThat(step.join().get(0).response().text()).isEqualTo("mine");
    assertThat(step.join().subList(1, spies.size()))
        .allMatch(outcome -> reason(outcome) == Reason.OUTCOME_UNKNOWN);
  }

  private static void assertCannotOpen(List<byte[]> records, ConnectionKeys keys) {
    assertThatThrownBy(() -> taskIn(records, keys))
        .isInstanceOfSatisfying(
            GrapheneException.class, e -> assertThat(e.reason()).isEqualTo(Reason.TAMPERED));
  }

  /** Opens records in order, and returns the body of their call, or "" if they hold none. */
  private static String taskIn(List<byte[]> records, ConnectionKeys keys) {
    for (byte[] record : records) {
      var sealed = (Message.Sealed) Message.decode(Slice.of(record));
      for (Reader in = new Reader(keys.fromClient().openRecord(sealed).copy()); in.hasMore(); ) {
        if (Frame.read(in) instanceof Frame.Call call) {
          return new String(call.body().first().copy(), UTF_8);
        }
      }
    }
    return "";
  }

  /** Derives a session's first keys from a copy of its secrets, since deriving uses them up. */
  private static ConnectionKeys keysOf(Agreement agreed) {
    List<Secret> chains =
        agreed.chains().stream().map(c -> new Secret(c.expose().clone())).toList();
    Agreement copy =
        new Agreement(
            agreed.proposal(),
            agreed.terms(),
            agreed.hash(),
            agreed.own(),
            agreed.temporaryKeys(),
            agreed.peer(),
            chains,
            agreed.saltKeys());
    return InstanceSession.Unconfirmed.of(copy, 0).keys();
  }

  /** An instance that makes a true handshake, and keeps every byte and secret. */
  private final class Spy {
    final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    final List<byte[]> records = new ArrayList<>();
    final Responder responder;
    Socket socket = new Socket();
    byte[] pub;
    Agreement secrets;

    Spy(Identity member) throws IOException {
      responder =
          new Responder(
              new Party(
                  Directories.open(member, cluster.pins, List.of(SuiteSpec.DEFAULT)),
                  Clock.systemUTC(),
                  Runnable::run),
              new Admission(name -> true, Set.of(SuiteSpec.DEFAULT), true, false),
              Terms.withNewRoute(Duration.ofHours(1), Limits.DEFAULT_MAX_BODY));
      listener.setSoTimeout(60_000);
    }

    void shakeHands() throws IOException {
      socket = listener.accept();
      socket.setSoTimeout(60_000);
      pub = next();
      Responder.Accepted accepted = answer();
      secrets = accepted.agreement();
      socket.getOutputStream().write(accepted.message().encode());
    }

    void listenUntilItsTask() throws IOException {
      while (taskIn(records, keys()).isEmpty()) {
        records.add(next());
      }
    }

    Responder.Accepted answer() {
      var message = (Message.Pub) Message.decode(Slice.of(pub));
      return (Responder.Accepted) responder.answer(message, null).join();
    }

    ConnectionKeys keys() {
      return keysOf(secrets);
    }

    void close() throws IOException {
      socket.close();
      listener.close();
    }

    private byte[] next() throws IOException {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      int header = in.readInt();
      byte[] body = in.readNBytes(MessageType.bodyLength(header));
      return ByteBuffer.allocate(MessageType.HEADER + body.length).putInt(header).put(body).array();
    }
  }
}
