package io.graphene.internal.crypto;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.Reason;
import io.graphene.Suite;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuiteSpecTest {
  @Test
  void everySuiteReadsBackFromItsNameAndItsCodes() {
    List<Suite> suites =
        new ArrayList<>(
            List.of(Suite.DEFAULT, Suite.PAPER, Suite.DIVERSE_2, Suite.DIVERSE_3, Suite.DIVERSE_4));
    for (Suite.KeyExchange exchange : Suite.KeyExchange.values()) {
      for (Suite.Signing signing : Suite.Signing.values()) {
        for (Suite.Encryption encryption : Suite.Encryption.values()) {
          suites.add(Suite.of(exchange, signing, encryption));
        }
      }
    }

    for (Suite suite : suites) {
      assertThat(Suite.parse(suite.name().toUpperCase(Locale.ROOT))).isEqualTo(suite);
      assertThat(SuiteSpec.decode(((SuiteSpec) suite).encode())).isEqualTo(suite);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "default, 01010101010302",
    "paper, 01040101020301",
    "diverse-2, 0101020101030104070405",
    "diverse-4, 030105090401010301040704050305050306080606",
    "modp-18+rsa-4096+aes-128-gcm, 01080101060102"
  })
  void theCodesNeverMove(String name, String hex) {
    assertThat(HexFormat.of().formatHex(SuiteSpec.parse(name).encode())).isEqualTo(hex);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0101020101030101070401", // diverse-2, with Blake2b for both families
        "00020101030104070405", // diverse-2, less its second key exchange
        "01010102010302", // default, with a hash too short to derive keys
        "000101010302",
        "010100"
      })
  void aMixtureThatHasNoNameIsRefused(String hex) {
    assertThat(reasonOf(() -> SuiteSpec.decode(HexFormat.of().parseHex(hex))))
        .isEqualTo(Reason.UNSUPPORTED_SUITE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "modp-2+rsa-2048+aes-128-gcm",
        "modp-14+rsa-1024+aes-128-gcm",
        "modp-14+rsa-2048+aes-128-cbc"
      })
  void nothingWeakCanBeNamed(String name) {
    assertThatThrownBy(() -> Suite.parse(name)).hasMessageContaining("choose from");
  }
}
