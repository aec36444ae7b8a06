package io.graphene.cli.soak;

import io.graphene.Identity;
import io.graphene.client.GrapheneClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Strangers that send a byte a second, and members that stop reading their streams. */
final class SlowPeers {
  private static final int SENDERS = 50;
  private static final int READERS = 10;

  /** A connection has 10 s to authenticate, and then 10 s to read why it is being closed. */
  private static final Duration LONGEST_STAY = Duration.ofSeconds(30);

  private final Run run;
  private final AtomicLong sendersCut = new AtomicLong();
  private final AtomicLong readersStalled = new AtomicLong();

  SlowPeers(Run run, Fleet fleet) throws IOException {
    this.run = run;
    for (Server server : List.of(fleet.frontEnd, fleet.steady(), fleet.keyServer)) {
      // Only while the key server is left running, since its port is not ours in between.
      Duration delay = server == fleet.keyServer ? Trend.warmUp(run.length) : Duration.ZERO;
      run.repeat(
          "slow senders at " + server.name,
          Duration.ofSeconds(1),
          () -> {
            run.pause(delay.minus(run.elapsed()));
            drip(server);
          });
    }
    Identity reader = fleet.introduce("prod/slow", "slow");
    run.repeat(
        "stalled readers",
        Duration.ofSeconds(1),
        () -> stall(fleet.client(reader, fleet.steady()).build()));
  }

  String judge() {
    return "Slow peers: %,d senders were cut off, and %,d readers stalled"
        .formatted(sendersCut.get(), readersStalled.get());
  }

  /** Sends part of a PUB and then drips the rest, until the server has closed every socket. */
  private void drip(Server server) throws IOException, InterruptedException {
    try (Crowd crowd = new Crowd(server)) {
      crowd.join(SENDERS / 2, 10);
      crowd.join(SENDERS / 2, Crowd.NEARLY_ALL / 2);
      Duration due = run.elapsed().plus(LONGEST_STAY);
      int held = SENDERS;
      while (held > 0 && !run.isOver()) {
        if (run.elapsed().compareTo(due) > 0) {
          throw new AssertionError(held + " were not cut off in time");
        }
        run.pause(Duration.ofSeconds(1));
        held = crowd.drip();
      }
      sendersCut.addAndGet(SENDERS - held);
    }
  }

  /** Fills streams whose echo is never read, holds them, and checks that another still works. */
  private void stall(GrapheneClient client) throws IOException, InterruptedException {
    try (client) {
      for (int i = 0; i < READERS; i++) {
        Work.open(client).output().write(new byte[96 << 10]);
      }
      readersStalled.addAndGet(READERS);
      run.pause(Duration.ofSeconds(10));
      Work.stream(1).run(client);
    }
  }
}
