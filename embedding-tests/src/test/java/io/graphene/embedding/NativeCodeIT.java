package io.graphene.embedding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Suite;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Where native code cannot load, the application still talks to a peer where it can. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class NativeCodeIT {
  private static final List<String> LIBRARIES =
      List.of(
          "com/amazon/corretto/crypto/provider/libamazonCorrettoCryptoProvider.so",
          "META-INF/native/libconscrypt_openjdk_jni-linux-x86_64.so",
          "META-INF/native/libnetty_transport_native_epoll_x86_64.so");

  @TempDir Path folder;

  @Test
  void withoutTheCLibraryThatTheyWereBuiltForPureJavaTakesOverAndSaysSoOnce() throws Exception {
    Path broken = folder.resolve("broken");
    for (String library : LIBRARIES) {
      copyWithMissingLibc(library, broken.resolve(library));
    }
    try (Peer peer = new Peer(folder, Suite.DIVERSE_2, Suite.DEFAULT)) {
      String output = peer.meet(Jars.application(broken)).ok();

      assertThat(withoutNotices(output)).isEqualTo(peer.greetings() + "native: []\n");
      assertThat(output)
          .containsOnlyOnce("native code for signatures")
          .containsOnlyOnce("native code for X25519")
          .containsOnlyOnce("native code for sockets");
    }
  }

  @Test
  void withoutATemporaryFolderPureJavaTakesOverAndSaysSoOnce() throws Exception {
    try (Peer peer = new Peer(folder, Suite.DEFAULT)) {
      // Not even root can make a file there. Netty goes on to /tmp.
      String output = peer.meet(Jars.application(), "-Djava.io.tmpdir=/proc").ok();

      assertThat(withoutNotices(output)).startsWith(peer.greetings()).hasLineCount(2);
      assertThat(output)
          .containsOnlyOnce("native code for signatures")
          .containsOnlyOnce("native code for X25519");
    }
  }

  private static String withoutNotices(String output) {
    return output.replaceAll("(?m)^.*did not load, so pure Java takes over.*\n", "");
  }

  // The loader then refuses it as it does on musl.
  private static void copyWithMissingLibc(String resource, Path copy) throws IOException {
    try (InputStream in = ClassLoader.getSystemResourceAsStream(resource)) {
      String bytes = new String(in.readAllBytes(), ISO_8859_1);
      Files.createDirectories(copy.getParent());
      Files.writeString(copy, bytes.replace("libc.so.6", "libc.so.0"), ISO_8859_1);
    }
  }
}
