package io.graphene.client;

import io.graphene.Identity;
import io.graphene.Request;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.internal.log.Text;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What the one string of {@link GrapheneSocketFactory#GrapheneSocketFactory(String)} stands for.
 */
record SocketSettings(GrapheneClient client, Request request) {
  private static final List<String> KEYS = List.of("identity", "pinned", "suite", "method");

  /** Reads the string, and builds its client. */
  static SocketSettings open(String text) {
    List<String> parts = List.of(text.split(";", -1));
    Map<String, String> values = values(parts.subList(1, parts.size()));
    String folder = values.getOrDefault("identity", System.getenv("GRAPHENE_IDENTITY"));
    if (folder == null) {
      throw new IllegalArgumentException(
          Text.quoted(text) + " names no identity; add ;identity=DIR or set GRAPHENE_IDENTITY");
    }
    Request request = Request.of(values.getOrDefault("method", Tunnel.METHOD), "");
    GrapheneClient.Builder builder =
        GrapheneClient.builder(Identity.load(Path.of(folder)))
            .target(parts.get(0).strip())
            .suite(Suite.parse(values.getOrDefault("suite", Suite.DEFAULT.name())));
    String pinned = values.get("pinned");
    if (pinned != null) {
      builder.pinnedKeys(TrustAnchor.load(Path.of(pinned)));
    }
    return new SocketSettings(builder.build(), request);
  }

  private static Map<String, String> values(List<String> parts) {
    Map<String, String> values = new HashMap<>();
    for (String part : parts.stream().filter(part -> !part.isBlank()).toList()) {
      String[] pair = part.split("=", 2);
      String key = pair[0].strip().toLowerCase(Locale.ROOT);
      if (pair.length < 2 || !KEYS.contains(key) || values.put(key, pair[1].strip()) != null) {
        throw new IllegalArgumentException(
            Text.quoted(part) + " is unknown or repeated; write KEY=VALUE, with one of " + KEYS);
      }
    }
    return values;
  }
}
