package io.graphene.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskLockTest {
  @Test
  void aLockThatAnotherProcessKeepsIsGivenUpOn(@TempDir Path folder) throws IOException {
    Path lock = folder.resolve("lock");
    Process holder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                Path.of("target", "test-classes").toString(),
                Holder.class.getName(),
                lock.toString())
            .start();
    AtomicBoolean ran = new AtomicBoolean();
    try {
      assertThat(holder.getInputStream().read()).isEqualTo('!');

      assertThatThrownBy(() -> Disk.locked(lock, () -> ran.set(true)))
          .hasMessageContaining("another process holds it");
      assertThat(ran).isFalse();
    } finally {
      holder.destroy();
    }
  }

  /** Holds a lock until its input ends. */
  static final class Holder {
    public static void main(String[] arguments) throws IOException {
      try (FileChannel file =
          FileChannel.open(
              Path.of(arguments[0]), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        file.lock();
        System.out.println('!');
        System.in.transferTo(OutputStream.nullOutputStream());
      }
    }
  }
}
