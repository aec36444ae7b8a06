package io.graphene.vectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.graphene.testing.Tools;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failure here means that the wire format has changed. Mend the code, not the vectors. */
class KnownAnswersTest {
  @Test
  void theProductGivesThePublishedAnswers() throws Exception {
    List<String[]> answers =
        Tools.run(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-Dgraphene.native=false",
                "-cp",
                System.getProperty("java.class.path"),
                KnownAnswers.class.getName())
            .ok()
            .lines()
            .filter(line -> line.matches("\\w+/\\w+=\\w+"))
            .map(line -> line.split("=", 2))
            .toList();

    assertThat(answers).hasSize(34);
    assertSoftly(softly ->
        answers.forEach(answer ->
            softly.assertThat(answer[1]).as(answer[0]).isEqualTo(Vectors.text(answer[0]))));
  }

  /** The product never shows a record key, so the published ones must open what it sealed. */
  @ParameterizedTest
  @CsvSource({
    "firstCall/req, firstCall/clientKey, 0, firstCall/requestFrames",
    "firstCall/res, firstCall/instanceKey, 0, firstCall/responseFrames",
    "reconnection/earlyReq, reconnection/earlyKey, 1, reconnection/earlyFrames"
  })
  void aPublishedKeyOpensItsRecord(String record, String key, long counter, String frames)
      throws Exception {
    byte[] message = Vectors.bytes(record);
    Cipher aes = Cipher.getInstance("AES/GCM/NoPadding");
    aes.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(Vectors.bytes(key), "AES"),
        new GCMParameterSpec(128, ByteBuffer.allocate(12).putLong(4, counter).array()));
    aes.updateAAD(message, 0, 5);

    assertThat(aes.doFinal(message, 5, message.length - 5)).isEqualTo(Vectors.bytes(frames));
  }
}
