package io.graphene.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({"0,0", "500ms,500", "1.5s,1500", "5 S,5000", "1h30m,5400000", "7d,604800000"})
  void timesAreReadWithTheirUnits(String text, long millis) {
    assertThat(Units.duration(text)).isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "5", "-1s", "1,5s", "s", "1h30", "3651d", "999999999999d", "1w"})
  void anAmbiguousTimeIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Units.duration(text));
  }

  @ParameterizedTest
  @CsvSource({"0,0", "100,100", "500KB,500000", "1 kib,1024", "1.5MiB,1572864", "1GiB,1073741824"})
  void sizesAreReadWithTheirUnits(String text, int bytes) {
    assertThat(Units.size(text).bytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "1.5", "1M", "1,000", "1 000", "2GiB", "4294967297"})
  void anAmbiguousSizeIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Units.size(text));
  }
}
