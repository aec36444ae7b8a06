package io.graphene.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A real client with two calls and a stream under way, and an instance that is an insider. */
abstract class ClientTarget extends InsiderTarget {
  private static final Duration TIMEOUT = Duration.ofSeconds(6);
  private static final int RECONNECTING = 4;

  /** The place of the stream among the calls. */
  private static final int STREAM = 2;

  private static final int CALL = 0;
  private static final int LARGE_CALL = 1;
  private static final int CANCEL = 2;
  private static final int TALK = 3;

  private final List<CompletableFuture<Response>> calls = new ArrayList<>();
  private List<SignedReceipt> requests;
  private World.Client client;
  private Tape stream;

  ClientTarget(boolean udp) {
    super(udp);
  }

  @Override
  protected final List<byte[]> examples() {
    Frame accept = new Frame.Reply(3, 9000, 0, Map.of(), new Frame.Body(0, Slice.EMPTY));
    Frame late = new Frame.Reset(2, false, new Refusal(Reason.DEADLINE_EXCEEDED, "late"));
    Frame refusal = new Frame.Renew(Slice.of(new Message.ClearErr(Reason.OVERLOADED).encode()));
    List<byte[]> scripts = new ArrayList<>();
    for (int flags : List.of(0, SIGNED | RECONNECTING)) {
      scripts.add(
          script(
              flags,
              step(SIGNED_FRAMES, reply(1, 2), reply(2, 2)),
              step(PROMPT, LARGE_CALL),
              step(FRAMES, new Frame.Drain(), new Frame.Close(3, false, Refusal.NONE))));
      scripts.add(
          script(
              flags,
              step(FRAMES, reply(1, 4), new Frame.Pong(5), late),
              step(FRAMES, new Frame.Data(1, text("cd")), new Frame.Sign(1, 0, List.of())),
              step(PROMPT, CALL),
              step(PROMPT, CANCEL)));
      scripts.add(
          script(
              flags,
              step(FRAMES, accept),
              step(PROMPT, TALK),
              step(FRAMES, new Frame.Data(3, text("ab")), new Frame.Datagram(3, text("c"))),
              step(FRAMES, new Frame.Credit(3, 9000), new Frame.End(3))));
    }
    scripts.add(
        script(
            SHORT_LIVED, step(WAIT, 78), step(FRAMES, refusal), step(FRAMES, new Frame.Rekey())));
    if (udp) {
      scripts.add(script(0, step(FRAMES, accept), Steps.join(items())));
    }
    return scripts;
  }

  @Override
  final Insider connect(int flags) {
    calls.clear();
    stream = new Tape();
    world.impersonated = true;
    client =
        world.client(
            signed ? World.SIGNED : World.UNSIGNED,
            (flags & RECONNECTING) == 0 ? ConnectionPolicy.KEEP_OPEN : ConnectionPolicy.RECONNECT);
    start(World.request("one"), null);
    start(World.request("two").idempotent(), null);
    start(World.request(""), stream);
    Insider peer = Insider.instance(world);
    world.reachable = false;
    world.settle();
    requests = signed && !udp ? receipts(peer) : List.of();
    return peer;
  }

  @Override
  final void prompt(int what) {
    switch (what % 4) {
      case CALL -> start(World.request("more"), null);
      case LARGE_CALL -> start(Request.of("echo", LARGE), null);
      case CANCEL -> calls.get(what / 4 % calls.size()).cancel(false);
      default -> {
        if (stream.stream != null) {
          stream.play(LARGE);
        }
      }
    }
  }

  @Override
  final Content content(Frame frame) {
    if (frame instanceof Frame.Reply reply
        && reply.body().whole()
        && reply.number() >= 1
        && reply.number() <= requests.size()) {
      SignedReceipt request = requests.get((int) reply.number() - 1);
      return new Content(
          reply.number(), "echo", reply.headers(), reply.status(), digest(reply.body()), request);
    }
    return null;
  }

  @Override
  final void conclude() {
    world.time.pass(TIMEOUT.plusMillis(10));
    assertThat(calls).allMatch(CompletableFuture::isDone);
    client.engine.close();
    world.time.pass(Duration.ofSeconds(11));

    for (int i = 0; i < calls.size(); i++) {
      if (!calls.get(i).isCompletedExceptionally()) {
        assertThat(calls.get(i).join().receipt().isPresent()).isEqualTo(signed && i != STREAM);
      }
    }
    assertThat(stream.closed).isTrue();
    if (udp) {
      assertThat(client.host.endpoint.bufferedBytes()).as("bytes held for groups").isZero();
      assertThat(client.host.endpoint.size()).as("connections left").isZero();
    }
  }

  private static Frame reply(long number, int length) {
    return new Frame.Reply(number, 9000, 0, Map.of("a", "b"), new Frame.Body(length, text("ab")));
  }

  /** Verifies the client's first calls, since a response's signature covers its request. */
  private static List<SignedReceipt> receipts(Insider peer) {
    List<Content> contents = new ArrayList<>();
    for (Frame frame : peer.frames()) {
      if (frame instanceof Frame.Sign sign) {
        return peer.session.notary().verify(sign, contents);
      }
      if (frame instanceof Frame.Call call && !call.stream()) {
        BodyDigest digest = new BodyDigest(peer.session.suite(), call.body().first().copy(), false);
        contents.add(new Content(call.number(), call.method(), call.headers(), 0, digest, null));
      }
    }
    throw new AssertionError("the client signed nothing");
  }

  private void start(Request request, Tape owner) {
    calls.add(client.engine.submit((OutgoingRequest) request.timeout(TIMEOUT), owner));
  }
}
