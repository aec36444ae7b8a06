package io.graphene.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A private copy of the main code with a few edits, in which simulations run. So the code that
 * ships has no hook for watching its keys, and no switch that turns a guard off.
 */
final class Variant extends URLClassLoader {
  private static final Path SOURCES = Path.of("src/main/java/io/graphene/internal");
  private static final String PROBES = Probes.class.getName();

  /** The edits that every variant has. They only watch, and make timers repeatable. */
  private static final List<Edit> WATCHING =
      List.of(
          new Edit("", "ThreadLocalRandom.current()", PROBES + ".dice()"),
          new Edit("datagram", "Secret.randomBytes(8)", PROBES + ".id()"),
          new Edit(
              "crypto/Aead.java",
              "return run(true,",
              PROBES + ".sealing(key.expose(), nonce, associated, plaintext); return run(true,"),
          new Edit(
              "session/SessionTable.java",
              "insert(renewed, by);",
              PROBES + ".renewed(); insert(renewed, by);"));

  private Variant(URL... classes) {
    super(classes, Variant.class.getClassLoader());
  }

  /** Compiles the edited files into an empty folder. */
  static Variant of(List<Edit> edits, Path folder) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (Map.Entry<Path, String> file : apply(edits).entrySet()) {
      Path copy = folder.resolve(file.getKey().getFileName());
      arguments.add(Files.writeString(copy, file.getValue()).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    return new Variant(folder.toUri().toURL(), home(Reason.class), home(Simulation.class));
  }

  /** Returns the new text of each file that these edits, or the usual ones, change. */
  static Map<Path, String> apply(List<Edit> edits) throws IOException {
    Map<Path, String> edited = new HashMap<>();
    for (Edit edit : Stream.concat(WATCHING.stream(), edits.stream()).toList()) {
      boolean found = false;
      try (Stream<Path> files = Files.walk(SOURCES.resolve(edit.place()))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String text = edited.containsKey(file) ? edited.get(file) : Files.readString(file);
          if (text.contains(edit.text())) {
            edited.put(file, text.replace(edit.text(), edit.replacement()));
            found = true;
          }
        }
      }
      assertThat(found).as("the main code has changed; bring %s up to date", edit).isTrue();
    }
    return edited;
  }

  Report simulate(long seed) throws ReflectiveOperationException {
    return (Report)
        loadClass(Simulation.class.getName()).getMethod("run", long.class).invoke(null, seed);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("io.graphene.") || name.startsWith(Report.class.getName())) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded == null ? findClass(name) : loaded;
  }

  private static URL home(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
