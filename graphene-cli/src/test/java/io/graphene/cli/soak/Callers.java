package io.graphene.cli.soak;

import static io.graphene.ConnectionPolicy.NEW_SESSION;
import static io.graphene.ConnectionPolicy.RECONNECT;
import static java.util.stream.Collectors.joining;

import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.client.GrapheneClient;
import io.graphene.testing.Background;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The honest clients. Each checks every answer, and may fail only as an outage excuses. */
final class Callers {
  /** The folder of the identity that they share, whose keys rotate under them. */
  static final String IDENTITY = "checkout";

  private static final int SMALL = 1000;

  private final Run run;
  private final Fleet fleet;
  private final Outages outages;
  private final Identity me;
  private final List<Score> scores = new ArrayList<>();

  Callers(Run run, Fleet fleet, Ledger ledger, Outages outages) throws IOException {
    this.run = run;
    this.fleet = fleet;
    this.outages = outages;
    this.me = fleet.introduce("prod/checkout", IDENTITY);
    Work small = Work.counted(ledger, SMALL);

    roam("kept, signed", 25, this::front, small);
    roam("kept, unsigned", 15, () -> front().unsigned(), Work.unsigned(SMALL));
    roam("reconnecting, signed", 40, this::reconnecting, small);
    roam("reconnecting, unsigned", 20, () -> reconnecting().unsigned(), Work.unsigned(SMALL));
    roam("new sessions", 100, () -> front().connectionPolicy(NEW_SESSION), small);
    roam("large, signed", 1000, this::front, Work.counted(ledger, 2 << 20));
    roam("streams", 500, this::front, Work.stream(8));
    roam("abandoned calls and streams", 1000, this::front, Work.abandoned());
    roam("UDP, kept", 50, () -> front().udp(), small);
    roam("UDP, reconnecting", 50, () -> reconnecting().udp(), small);
    roam("UDP, large", 1000, () -> front().udp(), Work.counted(ledger, 300_000));
    roam("UDP, streams", 1000, () -> front().udp(), Work.stream(4));
    roam("idempotent", 50, this::reconnecting, Work.idempotent(SMALL), Set.of());
    stay("one connection, four threads", 4, direct().build(), small);
    stay("one UDP connection", 1, direct().udp().build(), small);
    keepStream("one stream");
    enrolNewcomers("newly enrolled", small);
  }

  /** Adds their findings and returns their report. */
  String judge() {
    return scores.stream()
        .map(score -> score.judge(run.length, run.findings))
        .collect(joining("\n", Score.HEADING + "\n", ""));
  }

  private GrapheneClient.Builder front() {
    return fleet.client(me, fleet.frontEnd);
  }

  private GrapheneClient.Builder reconnecting() {
    return front().connectionPolicy(RECONNECT);
  }

  private GrapheneClient.Builder direct() {
    return fleet.client(me, fleet.steady());
  }

  private void roam(String name, int millis, Supplier<GrapheneClient.Builder> builder, Work work) {
    roam(name, millis, builder, work, Set.of(Outages.Kind.INSTANCE));
  }

  /** Changes its client now and then, or it would settle on the instance that never goes. */
  private void roam(
      String name,
      int millis,
      Supplier<GrapheneClient.Builder> builder,
      Work work,
      Set<Outages.Kind> excuses) {
    Score score = score(name);
    run.repeat(
        name,
        Duration.ofSeconds(1),
        () -> {
          Duration until = run.elapsed().plusSeconds(ThreadLocalRandom.current().nextInt(5, 25));
          try (GrapheneClient client = builder.get().build()) {
            while (!run.isOver() && run.elapsed().compareTo(until) < 0) {
              attempt(score, excuses, () -> work.run(client));
              run.pause(Duration.ofMillis(millis));
            }
          }
        });
  }

  /** Keeps one client for the whole run, through every renewal and rotation, with no excuses. */
  private void stay(String name, int threads, GrapheneClient client, Work work) {
    Score score = score(name);
    AtomicInteger users = new AtomicInteger(threads);
    for (int i = 0; i < threads; i++) {
      run.repeat(
          name,
          Duration.ofMillis(100),
          () -> attempt(score, Set.of(), () -> work.run(client)),
          () -> {
            if (users.decrementAndGet() == 0) {
              client.close();
            }
          });
    }
  }

  private void keepStream(String name) {
    Score score = score(name);
    GrapheneClient client = direct().build();
    GrapheneStream stream = Work.open(client);
    run.repeat(
        name,
        Duration.ofMillis(250),
        () -> attempt(score, Set.of(), () -> Work.echo(stream)),
        client::close);
  }

  private void enrolNewcomers(String name, Work work) {
    Score score = score(name);
    AtomicInteger count = new AtomicInteger();
    Background.Task newcomer =
        () -> {
          String folder = "newcomer-" + count.incrementAndGet();
          Identity identity = fleet.enrol("prod/" + folder, folder);
          try (GrapheneClient client = fleet.client(identity, fleet.frontEnd).build()) {
            work.run(client);
          }
        };
    run.repeat(
        name, Duration.ofSeconds(2), () -> attempt(score, Set.of(Outages.Kind.values()), newcomer));
  }

  private Score score(String name) {
    Score score = new Score(name);
    scores.add(score);
    return score;
  }

  private void attempt(Score score, Set<Outages.Kind> excuses, Background.Task task)
      throws Exception {
    Duration began = run.elapsed();
    try {
      task.run();
      score.served(run.elapsed());
    } catch (GrapheneException | IOException e) {
      if (!((e instanceof IOException ? e.getCause() : e) instanceof GrapheneException why)) {
        throw e;
      }
      Duration now = run.elapsed();
      if (excuses.stream().noneMatch(kind -> outages.excuse(kind, why.reason(), began, now))) {
        throw new AssertionError(why.reason() + ", with no excuse: " + why.getMessage(), e);
      }
      score.excused();
      if (why.reason() == Reason.KEY_SERVER_UNAVAILABLE) {
        score.resumeAt(now);
      }
      System.out.printf(
          "%5d s    excused, after %d s: %s: %s%n",
          now.toSeconds(), now.minus(began).toSeconds(), score.name, why.reason());
    }
  }
}
