package io.graphene.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Parsers;
import io.graphene.internal.log.Text;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.toml.TomlMapper;

/**
 * A service's configuration file. Its keys are read off the command's flags, and its values go
 * through the flags' own parser, so the two cannot drift apart.
 *
 * @param <C> the command's class
 */
final class ConfigFile<C> {
  private static final String END_OF_FLAGS = "--";
  private static final Set<String> NOT_KEYS = Set.of("config", "help");

  private final Path path;
  private final CommandSpec typed;
  private final WatchedFile file;
  private @Nullable Map<String, List<String>> atStart;
  private Map<String, List<String>> latest = Map.of();

  /** Reads nothing yet. The command's typed flags will override the file. */
  ConfigFile(Path path, CommandSpec typed) {
    this.path = path;
    this.typed = typed;
    this.file = new WatchedFile(path);
  }

  /**
   * Returns a new command of the same class, with the file's values and then the typed flags.
   *
   * @throws IllegalArgumentException if the file cannot be used
   */
  C load() {
    CommandLine parser = Parsers.configure(new CommandLine(typed.userObject().getClass()));
    parser.getCommandSpec().name(typed.name()).parent(typed.parent());
    parser.setDefaultValueProvider(typed.defaultValueProvider());
    Map<String, ArgSpec> flags = byKey(parser.getCommandSpec().args());
    Map<String, ArgSpec> given = byKey(typed.commandLine().getParseResult().matchedArgs());
    Map<String, List<String>> arguments = argumentsByKey(flags);
    arguments.keySet().removeAll(given.keySet());
    try {
      parser.parseArgs(
          arguments.values().stream()
              .sorted(Comparator.comparing(words -> words.contains(END_OF_FLAGS)))
              .flatMap(List::stream)
              .toArray(String[]::new));
    } catch (ParameterException e) {
      throw invalid(Errors.describe(e).replaceFirst("Invalid value for option '--", "the key '"));
    }
    given.forEach((key, flag) -> Objects.requireNonNull(flags.get(key)).setValue(flag.getValue()));
    latest = arguments;
    atStart = Objects.requireNonNullElse(atStart, arguments);
    return parser.getCommand();
  }

  /** Returns whether it is time to {@link #load} again. */
  boolean hasChanged() {
    return file.hasChanged();
  }

  Set<String> keysChangedSinceStart() {
    Map<String, List<String>> first = Objects.requireNonNull(atStart);
    return Stream.concat(first.keySet().stream(), latest.keySet().stream())
        .filter(key -> !Objects.equals(first.get(key), latest.get(key)))
        .collect(Collectors.toSet());
  }

  private Map<String, List<String>> argumentsByKey(Map<String, ArgSpec> flags) {
    Map<String, List<String>> arguments = new TreeMap<>();
    for (Map.Entry<String, JsonNode> entry : parse().properties()) {
      String key = entry.getKey().toLowerCase(Locale.ROOT).replace('_', '-');
      ArgSpec flag = flags.get(key);
      if (flag == null) {
        String known = String.join(", ", flags.keySet());
        throw invalid("unknown key " + Text.quoted(entry.getKey()) + "; the keys are " + known);
      }
      if (arguments.put(key, arguments(key, flag, entry.getValue())) != null) {
        throw invalid("the key '" + key + "' is there twice; remove one");
      }
    }
    return arguments;
  }

  private List<String> arguments(String key, ArgSpec flag, JsonNode value) {
    if (flag.type() == boolean.class) {
      if (!value.isBoolean()) {
        throw invalid("the key '" + key + "' takes true or false, with no quotes");
      }
      return value.booleanValue() ? List.of("--" + key) : List.of();
    }
    List<String> arguments = new ArrayList<>();
    for (JsonNode item : value.isArray() && flag.isMultiValue() ? value : List.of(value)) {
      if (!item.isString() && !item.isIntegralNumber()) {
        String shape =
            flag.isMultiValue() ? "a list, such as [\"a\", \"b\"]" : "one value in quotes";
        throw invalid("the key '" + key + "' takes " + shape);
      }
      String text = item.asString().strip();
      if (text.isEmpty()) {
        throw invalid("the key '" + key + "' is empty; give it a value, or remove it");
      }
      if (flag.auxiliaryTypes()[0] == Path.class) {
        text = path.toAbsolutePath().resolveSibling(text).toString();
      }
      arguments.addAll(
          flag.isOption() ? List.of("--" + key + "=" + text) : List.of(END_OF_FLAGS, text));
    }
    return arguments;
  }

  private JsonNode parse() {
    List<String> lines = read().replaceFirst("^\uFEFF", "").lines().toList();
    try {
      return new TomlMapper().readTree(String.join("\n", lines));
    } catch (JacksonException e) {
      int number = e.getLocation() == null ? 1 : e.getLocation().getLineNr();
      String line = number >= 1 && number <= lines.size() ? lines.get(number - 1) : "";
      // Text from a web page or a word processor brings curly quotes and no-break spaces.
      String fix =
          line.codePoints()
              .filter(c -> c > 127)
              .mapToObj(c -> "retype its " + Character.getName(c) + " in plain ASCII")
              .findFirst()
              .orElse("write lines such as listen = \"0.0.0.0:7443\"");
      throw invalid(
          "it is not TOML at line %d (%s); %s".formatted(number, e.getOriginalMessage(), fix));
    }
  }

  private String read() {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(file.read())).toString();
    } catch (CharacterCodingException e) {
      throw invalid("it is not UTF-8; save it in that encoding");
    } catch (GrapheneException unreadable) {
      throw new IllegalArgumentException(unreadable.getMessage(), unreadable);
    }
  }

  private static Map<String, ArgSpec> byKey(List<ArgSpec> flags) {
    Map<String, ArgSpec> byKey = new TreeMap<>();
    for (ArgSpec flag : flags) {
      String name =
          flag instanceof OptionSpec option ? option.longestName().substring(2) : flag.paramLabel();
      byKey.put(name.toLowerCase(Locale.ROOT), flag);
    }
    byKey.keySet().removeAll(NOT_KEYS);
    return byKey;
  }

  private IllegalArgumentException invalid(String why) {
    return new IllegalArgumentException(this + ": " + why);
  }

  @Override
  public String toString() {
    return Text.printable(path.toString());
  }
}
