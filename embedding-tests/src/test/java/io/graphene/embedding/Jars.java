package io.graphene.embedding;

import static java.util.stream.Collectors.joining;

import io.graphene.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the build has laid out for these tests, and a JVM to run it. */
final class Jars {
  static final String ALL_NATIVE = "native: [amazonCorretto, conscrypt, epoll]\n";

  private Jars() {}

  /** Returns the jars that the one dependency brings. */
  static List<Path> library() throws IOException {
    return split(Files.readString(Path.of("target/classpath"))).toList();
  }

  /** Returns the application and the library, after any entries that are to win over them. */
  static List<Path> application(Path... first) throws IOException {
    return Stream.of(List.of(first), List.of(Path.of("target/classes")), library())
        .flatMap(List::stream)
        // Netty refuses to choose between two copies of its native code.
        .filter(entry -> first.length == 0 || !entry.toString().contains("native-epoll"))
        .toList();
  }

  /** Returns the application's own choice of logging back end. */
  static Path logger() {
    return split(System.getProperty("java.class.path"))
        .filter(jar -> jar.toString().contains("slf4j-simple"))
        .findFirst()
        .orElseThrow();
  }

  static String join(List<Path> entries) {
    return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  static Tools.Outcome java(Object... arguments) throws IOException, InterruptedException {
    Stream<Object> jvm =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC");
    return Tools.run(Stream.concat(jvm, Stream.of(arguments)).toArray());
  }

  private static Stream<Path> split(String classPath) {
    return Stream.of(classPath.strip().split(File.pathSeparator)).map(Path::of);
  }
}
