package io.graphene.cfe.internal.pool;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneException;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstancesFileTest {
  private static final String CLEAN = "10.0.0.5:7443\norders.internal:7444\n";
  private static final List<Address> LISTED =
      List.of(new Address("10.0.0.5", 7443), new Address("orders.internal", 7444));

  private Path path;
  private long now;

  @BeforeEach
  void choosePath(@TempDir Path folder) {
    path = folder.resolve("instances");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "\uFEFF10.0.0.5:7443\r\norders.internal:7444\r\n",
        "10.0.0.5:7443\rorders.internal:7444",
        "\n  10.0.0.5:7443\t\n\n\u00a0ORDERS.Internal:7444 \n\n",
        "# zone a\n10.0.0.5:7443 # the old one\n#10.0.0.6:7443\norders.internal:7444\n"
      })
  void aFileReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(open(text).running()).isEqualTo(LISTED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10.0.0.6|line 3: '10.0.0.6' is not an address; write HOST:PORT",
        "10.0.0.6:0|line 3: '10.0.0.6:0' has port 0",
        "a:1,b:2|line 3: 'a:1,b:2' is not an address"
      })
  void aBadLineIsNamed(String line, String message) {
    assertThatThrownBy(() -> open(CLEAN + line))
        .isInstanceOf(GrapheneException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFileThatCannotBeUsedSaysWhy() throws IOException {
    assertThatThrownBy(this::open).hasMessageContaining("cannot read " + path);
    assertThatThrownBy(() -> open("# none\n")).hasMessageContaining("lists no instance");
    assertThatThrownBy(() -> open(CLEAN.repeat(40_000))).hasMessageContaining("larger than 1 MiB");
    Files.writeString(path, CLEAN, UTF_16);
    assertThatThrownBy(this::open).hasMessageContaining("save it as UTF-8");
  }

  @Test
  void aChangeCountsOnlyOnceItHasStood() throws IOException {
    InstancesFile file = open(CLEAN);
    String next = "10.0.0.7:7443\n10.0.0.8:7443\n";

    for (int written = 0; written <= next.length(); written++) {
      Files.writeString(path, next.substring(0, written));
      file.poll();
      now += InstancesFile.SETTLE / 4;
      file.poll();
      assertThat(file.running()).isEqualTo(LISTED);
    }
    settle(file);

    assertThat(file.running())
        .containsExactly(new Address("10.0.0.7", 7443), new Address("10.0.0.8", 7443));
  }

  @Test
  void aBadEmptyOrMissingFileKeepsTheRunningListUntilItIsMended() throws IOException {
    InstancesFile file = open(CLEAN);

    for (String text : List.of("10.0.0.7:7443\n10.0.", "")) {
      Files.writeString(path, text);
      settle(file);
      assertThat(file.running()).isEqualTo(LISTED);
    }
    Files.delete(path);
    settle(file);
    assertThat(file.running()).isEqualTo(LISTED);

    Files.writeString(path, "[::1]:7443");
    settle(file);
    assertThat(file.running()).containsExactly(new Address("::1", 7443));
  }

  private InstancesFile open(String text) throws IOException {
    Files.writeString(path, text);
    return open();
  }

  private InstancesFile open() {
    return new InstancesFile(path, () -> now);
  }

  private void settle(InstancesFile file) {
    file.poll();
    now += InstancesFile.SETTLE;
    file.poll();
  }
}
