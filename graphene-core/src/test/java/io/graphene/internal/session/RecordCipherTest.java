package io.graphene.internal.session;

import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.Aead;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Slice;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RecordCipherTest {
  private static final byte[] NONE = {};

  @Test
  void theKeyMovesOnByRecordNumberAndTheOldOneIsErased() {
    Secret first = key();
    RecordCipher sealer = new RecordCipher(SuiteSpec.DEFAULT, new Secret[] {first});
    RecordCipher opener = new RecordCipher(SuiteSpec.DEFAULT, new Secret[] {key()});
    Set<String> tags = new HashSet<>();

    for (int i = 0; i < RecordCipher.RECORDS_PER_KEY; i++) {
      Slice sealed = sealer.seal(NONE, Slice.EMPTY);
      tags.add(HexFormat.of().formatHex(sealed.copy()));
      opener.open(NONE, sealed);
    }
    Slice next = sealer.seal(NONE, Slice.of(new byte[] {7}));

    assertThat(tags.size()).isEqualTo(RecordCipher.RECORDS_PER_KEY);
    assertThatThrownBy(first::expose).hasMessageContaining("erased");
    Aead stale = new Aead(Suite.Encryption.AES_256_GCM, key());
    assertThat(reasonOf(() -> stale.open(RecordCipher.RECORDS_PER_KEY, NONE, next, new byte[1])))
        .isEqualTo(Reason.TAMPERED);
    assertThat(opener.open(NONE, next).copy()).containsExactly(7);
  }

  @Test
  void aClosedCipherSealsNothing() {
    RecordCipher cipher = new RecordCipher(SuiteSpec.DEFAULT, new Secret[] {key()});
    cipher.close();

    assertThatThrownBy(() -> cipher.seal(NONE, Slice.EMPTY)).hasMessageContaining("erased");
  }

  private static Secret key() {
    return new Secret("thirty-two bytes of key material".getBytes(UTF_8));
  }
}
