package io.graphene.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command that has been started, in this JVM or another. Closing it ends it. */
public abstract class Running implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  final ByteArrayOutputStream out = new ByteArrayOutputStream();
  final ByteArrayOutputStream err = new ByteArrayOutputStream();
  final CompletableFuture<Integer> exit = new CompletableFuture<>();

  Running() {}

  /** Returns the id of the process that it runs in. */
  public abstract long pid();

  /** Sends SIGTERM, and does not wait. */
  public abstract void terminate();

  /** Sends SIGHUP. */
  public abstract void hangUp();

  /** Ends it at once, with SIGKILL if it is a process, and waits. */
  public abstract void kill();

  /** Waits until it listens, and returns HOST:PORT. */
  public String address() {
    return awaitMatch(this::out, "(?m)^listening on (\\S+)\\R");
  }

  /** Waits until it listens, and returns the port. */
  public int port() {
    String address = address();
    return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
  }

  /** Waits until it serves its status pages, and returns their HOST:PORT. */
  public String statusAddress() {
    return awaitMatch(this::out, "(?m)^status on (\\S+)\\R");
  }

  /** Waits for text on standard error. Only a child process has its log there. */
  public void awaitErr(String text) {
    awaitMatch(this::err, "(" + Pattern.quote(text) + ")");
  }

  public String out() {
    return out.toString(UTF_8);
  }

  public String err() {
    return err.toString(UTF_8);
  }

  public boolean isAlive() {
    return !exit.isDone();
  }

  /** Waits for it to exit. */
  public Result result() {
    int code = exit.copy().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
    return new Result(code, out.toByteArray(), err());
  }

  /** Sends SIGTERM, and waits for it to exit. */
  public Result stop() {
    terminate();
    return result();
  }

  @Override
  public void close() {
    kill();
  }

  private String awaitMatch(Supplier<String> text, String regex) {
    Pattern pattern = Pattern.compile(regex);
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> !isAlive() || pattern.matcher(text.get()).find());
    Matcher found = pattern.matcher(text.get());
    assertThat(found.find()).as("it exited before printing %s: %s", regex, err()).isTrue();
    return found.group(1);
  }
}
