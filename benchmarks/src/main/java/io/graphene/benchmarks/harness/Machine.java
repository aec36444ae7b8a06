package io.graphene.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import io.graphene.internal.crypto.Providers;
import io.graphene.internal.netty.Transport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Says what a figure was measured on. */
public final class Machine {
  private Machine() {}

  /** Returns one sentence that names the hardware, the system, the JVM and the native code. */
  public static String describe() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        "%s, %d cores, %.0f GiB; %s %s; Java %s (%s); transport %s, signatures %s, X25519 %s, Blake2b %s.",
        processor(),
        system.getAvailableProcessors(),
        system.getTotalMemorySize() / (double) (1 << 30),
        system.getName(),
        system.getVersion().replaceFirst("-.*", ""),
        System.getProperty("java.version"),
        System.getProperty("java.vendor"),
        Transport.name(),
        Providers.signatureProvider(),
        Providers.agreementProvider(),
        Providers.hashProvider());
  }

  private static String processor() {
    String architecture = System.getProperty("os.arch");
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(architecture);
    } catch (IOException notLinux) {
      return architecture;
    }
  }
}
