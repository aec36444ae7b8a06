package io.graphene.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** What a command left behind. */
public record Result(int code, byte[] bytes, String err) {
  /** Returns standard output as text. */
  public String out() {
    return new String(bytes, UTF_8);
  }

  /** Asserts that it exited with 0. */
  public Result ok() {
    assertThat(code).as("exit code, after: %s", err).isZero();
    return this;
  }

  /** Asserts this exit code and exactly one line on standard error, and returns the line. */
  public String failure(int expectedCode) {
    assertThat(code).as("exit code, after: %s", err).isEqualTo(expectedCode);
    assertThat(err.lines()).hasSize(1);
    return err.strip();
  }

  /** Returns standard output as JSON. */
  public JsonNode json() {
    return new ObjectMapper().readTree(bytes);
  }
}
