package io.graphene.cli.soak;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.cli.soak.Outages.Kind;
import io.graphene.instance.GrapheneFixture;
import io.graphene.instance.Handler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of the soak's checks can fail. */
class ChecksTest {
  private static final Duration LENGTH = Duration.ofMinutes(15);

  private final Findings findings = new Findings();
  private final Ledger ledger = new Ledger(findings);

  @Test
  void aSlowLeakIsFoundAndWarmingUpOrASpikeIsNot() {
    judge("warming", second -> Math.min(second, 200));
    judge("spiking", second -> second == 800 ? 100 : 10);
    judge("leaking", second -> 10 + second / 200.0);
    new Trend("absent", 2).judge(LENGTH, findings);

    assertThat(findings.lines())
        .containsExactly("leaking grew from 11.7 to 14.0", "absent was not sampled");
  }

  @Test
  void aCallThatLeavesTwoReceiptsRanTwice(@TempDir Path folder) throws IOException {
    Handler keepsReceipts =
        call -> {
          Receipt receipt = call.receipt().orElseThrow();
          Files.write(folder.resolve(receipt.id() + ".json"), receipt.toJson());
          return Response.of(call.body());
        };
    Request request = Request.of("echo", "").header(Ledger.HEADER, "7");
    try (var fixture = GrapheneFixture.start(server -> server.handle("echo", keepsReceipts))) {
      fixture.client().send(request);
      ledger.collect(List.of(folder));
      assertThat(findings.lines()).isEmpty();

      fixture.client().send(request);
      ledger.collect(List.of(folder));
    }

    assertThat(findings.lines()).containsExactly("call 7 ran twice");
  }

  @Test
  void whatACallerWasToldMustMatchWhatRan() {
    ledger.answered(0);
    ledger.failed(1, false);
    ledger.ran(1);
    ledger.failed(2, true);
    ledger.ran(2);

    ledger.judge();

    assertThat(findings.lines())
        .containsExactly(
            "call 0 was answered, but never ran", "call 1 ran, but its caller was told otherwise");
  }

  @Test
  void aWrongAnswerIsFound() {
    try (var fixture =
        GrapheneFixture.start(server ->
            server
                .handle("echo", call -> Response.of("stale"))
                .handleStream("echo", ChecksTest::echoWithANewFirstByte))) {
      for (Work work : List.of(Work.counted(ledger, 100), Work.unsigned(100), Work.stream(1))) {
        assertThatThrownBy(() -> work.run(fixture.client())).hasMessageContaining("a wrong echo");
      }
    }
  }

  @Test
  void aCallerThatIsStarvedAtAnyTimeIsFound() {
    Score late = new Score("late");
    late.served(ofSeconds(31));
    Score early = new Score("early");
    early.served(ofSeconds(1));

    late.judge(ofSeconds(60), findings);
    early.judge(ofSeconds(60), findings);

    assertThat(findings.lines())
        .containsExactly(
            "late was not served for 31 s, until 31 s",
            "early was not served for 59 s, until 60 s");
  }

  @Test
  void anOutageExcusesOnlyItsOwnReasonsWhileItLasts() {
    Outages outages = new Outages();
    outages.begin(Kind.INSTANCE, ofSeconds(10)).endAt(ofSeconds(20));
    Reason unknown = Reason.OUTCOME_UNKNOWN;

    assertThat(outages.excuse(Kind.INSTANCE, unknown, ofSeconds(9), ofSeconds(11))).isTrue();
    assertThat(outages.excuse(Kind.INSTANCE, unknown, ofSeconds(8), ofSeconds(9))).isFalse();
    assertThat(outages.excuse(Kind.INSTANCE, unknown, ofSeconds(21), ofSeconds(22))).isFalse();
    assertThat(outages.excuse(Kind.INSTANCE, Reason.TAMPERED, ofSeconds(9), ofSeconds(11)))
        .isFalse();
    assertThat(outages.excuse(Kind.KEY_SERVER, Reason.STALE_TRUST, ofSeconds(9), ofSeconds(11)))
        .isFalse();
  }

  private static void echoWithANewFirstByte(GrapheneStream stream) throws IOException {
    stream.output().write(stream.input().read() + 1);
    stream.input().transferTo(stream.output());
  }

  private void judge(String name, IntToDoubleFunction valueAtSecond) {
    Trend trend = new Trend(name, 2);
    for (int second = 0; second < LENGTH.toSeconds(); second += 10) {
      trend.add(ofSeconds(second), valueAtSecond.applyAsDouble(second));
    }
    trend.judge(LENGTH, findings);
  }
}
