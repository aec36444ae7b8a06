package io.graphene.internal.log;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.Level;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class ThrottledLogTest {
  private final Queue<SubstituteLoggingEvent> events = new ArrayDeque<>();
  private final AtomicLong clock = new AtomicLong();
  private final ThrottledLog log =
      new ThrottledLog(
          new EventRecordingLogger(new SubstituteLogger("test", events, false), events),
          clock::get);

  @Test
  void aFloodIsCutShortAndCounted() {
    for (int i = 0; i < 100; i++) {
      log.log(Level.WARN, () -> "again");
    }
    clock.set(SECONDS.toNanos(10));
    log.log(Level.WARN, () -> "later");

    assertThat(lines()).hasSize(21).endsWith("later (and 80 earlier lines left out)");
  }

  @Test
  void aPeersTextCannotForgeALineEvenThroughAnException() {
    Throwable failure = new IllegalStateException("a\nb", new IOException("c\nd"));

    log.log(Level.WARN, () -> "x\r\nERROR {} \u001b[2J\u2028", failure);

    assertThat(lines()).containsExactly("x\\u000d\\u000aERROR {} \\u001b[2J\\u2028");
    assertThat(events.element().getThrowable())
        .hasMessageEndingWith("a\\u000ab")
        .cause()
        .hasMessageEndingWith("c\\u000ad");
  }

  private List<String> lines() {
    return events.stream()
        .map(e -> MessageFormatter.basicArrayFormat(e.getMessage(), e.getArgumentArray()))
        .toList();
  }
}
