package io.graphene.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the one dependency gives a project. */
class DependencyIT {
  private static final Path EXAMPLE = Path.of("../graphene-instance/example");

  @Test
  void itBringsNoDatabaseParserOrLoggingBackEnd() throws IOException {
    assertThat(Jars.library())
        .map(jar -> jar.getFileName().toString())
        .allMatch(name ->
            name.matches(
                "(graphene-(core|client|instance)|netty|bc(prov|pkix|util)|AmazonCorretto"
                    + "|conscrypt|jackson-(core|annotations|databind)|caffeine|slf4j-api"
                    + "|jspecify|error_prone_annotations).*"));
  }

  @Test
  void theExampleNamesThisVersion() {
    assertThat(EXAMPLE.resolve("pom.xml"))
        .content()
        .contains("<version>" + System.getProperty("graphene.version") + "</version>");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void theExampleRunsAsAModuleWithAllNativeCode(@TempDir Path classes) throws Exception {
    String library = Jars.join(Jars.library());
    Path source = EXAMPLE.resolve("src/main/java");
    Jars.java(
            "-m",
            "jdk.compiler/com.sun.tools.javac.Main",
            "-p",
            library,
            "-d",
            classes,
            source.resolve("module-info.java"),
            source.resolve("com/example/hello/Hello.java"))
        .ok();

    // The logger would tell of any native code that did not load.
    Tools.Outcome run =
        Jars.java(
            "--module-path="
                + String.join(
                    File.pathSeparator, library, Jars.logger().toString(), classes.toString()),
            "--add-modules=io.netty.transport.epoll.linux.x86_64",
            "--enable-native-access=io.graphene,io.netty.common,"
                + "org.conscrypt,com.amazon.corretto.crypto.provider",
            "--module=com.example.hello/com.example.hello.Hello");

    assertThat(run.ok()).isEqualTo("hello, prod/checkout, signed by prod/orders\n");
  }
}
