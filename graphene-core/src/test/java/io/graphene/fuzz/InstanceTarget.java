package io.graphene.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A real instance, and a client that is an insider. A call's method picks what its handler does.
 */
abstract class InstanceTarget extends InsiderTarget {
  private static final int RELEASE = 0;
  private static final int DRAIN = 1;
  private static final int RENEW = 2;
  private static final int TALK = 3;

  private final List<InstanceCall> held = new ArrayList<>();
  private final List<Tape> streams = new ArrayList<>();

  InstanceTarget(boolean udp) {
    super(udp);
  }

  @Override
  protected final List<byte[]> examples() {
    Frame open = new Frame.Call(1, true, 9000, "s", Map.of(), new Frame.Body(0, Slice.EMPTY));
    Frame cancel = new Frame.Reset(2, true, new Refusal(Reason.CANCELLED, "no"));
    List<byte[]> scripts = new ArrayList<>();
    for (int flags : List.of(0, SIGNED | SHORT_LIVED)) {
      scripts.add(
          script(
              flags,
              step(SIGNED_FRAMES, call(1, "echo", 2), call(2, "hold", 2), call(3, "large", 2)),
              step(FRAMES, cancel, new Frame.Ping()),
              step(SIGNED_FRAMES, call(4, "fail", 2), new Frame.Finish(false)),
              step(PROMPT, RELEASE)));
      scripts.add(
          script(
              flags,
              step(FRAMES, call(1, "echo", 4), call(2, "echo", 9)),
              step(FRAMES, new Frame.Data(1, text("cd")), new Frame.Sign(1, 0, List.of())),
              step(WAIT, 110)));
      scripts.add(
          script(
              flags,
              step(FRAMES, open),
              step(PROMPT, TALK),
              step(FRAMES, new Frame.Data(1, text("ab")), new Frame.Datagram(1, text("c"))),
              step(FRAMES, new Frame.Credit(1, 9000), new Frame.End(1)),
              step(PROMPT, DRAIN),
              step(WAIT, 30),
              step(FRAMES, new Frame.Close(0, true, Refusal.NONE))));
    }
    scripts.add(script(0, step(PROMPT, RENEW), step(FRAMES, new Frame.Rekey())));
    if (udp) {
      scripts.add(script(0, step(FRAMES, open), Steps.join(items())));
    }
    return scripts;
  }

  @Override
  final Insider connect(int flags) {
    held.clear();
    streams.clear();
    world.handler = this::handle;
    return Insider.client(world, signed ? World.SIGNED : World.UNSIGNED);
  }

  @Override
  final void prompt(int what) {
    switch (what % 4) {
      case RELEASE -> release();
      case DRAIN -> world.instance().drain();
      case RENEW -> insider.send(insider.renewal());
      default ->
          streams.stream()
              .filter(tape -> tape.stream != null)
              .limit(2)
              .forEach(tape -> tape.play(LARGE));
    }
  }

  @Override
  final Content content(Frame frame) {
    return frame instanceof Frame.Call call && !call.stream() && call.body().whole()
        ? new Content(call.number(), call.method(), call.headers(), 0, digest(call.body()), null)
        : null;
  }

  @Override
  final void conclude() {
    release();
    world.time.pass(Duration.ofSeconds(60));

    assertThat(world.endings).hasSize(1);
    assertThat(streams).allMatch(tape -> tape.closed);
    assertThat(world.instance().bufferedBytes()).as("bytes held for calls").isZero();
    assertThat(world.instance().sessions().connected()).as("sessions in use").isZero();
    assertThat(world.net.instance().bufferedBytes()).as("bytes held for groups").isZero();
    assertThat(world.net.instance().size()).as("connections left").isZero();
  }

  private static Frame call(long number, String method, int length) {
    return new Frame.Call(
        number, false, 9000, method, Map.of("a", "b"), new Frame.Body(length, text("ab")));
  }

  private void handle(InstanceCall call) {
    if (call.isStream()) {
      streams.add(new Tape());
      call.accept(streams.get(streams.size() - 1));
      return;
    }
    assertThat(call.receipt().isPresent()).isEqualTo(signed);
    switch (call.method().charAt(0)) {
      case 'h' -> held.add(call);
      case 'f' -> call.fail(new Refusal(Reason.HANDLER_FAILED, ""), true);
      case 'l' -> call.respond(Response.of(world.ran.size() < 8 ? LARGE : call.body()));
      default -> call.respond(Response.of(call.body()));
    }
  }

  private void release() {
    held.forEach(call -> call.respond(Response.of(call.body())));
    held.clear();
  }
}
