package io.graphene.vectors;

import java.io.File;
import java.util.HexFormat;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** The published known answers. A value's name is its path, such as {@code handshake/pub}. */
public final class Vectors {
  private static final JsonNode FILE = read();

  private Vectors() {}

  public static byte[] bytes(String name) {
    return HexFormat.of().parseHex(text(name));
  }

  public static String text(String name) {
    return FILE.requiredAt("/" + name).stringValue();
  }

  public static long number(String name) {
    return FILE.requiredAt("/" + name).longValue();
  }

  private static JsonNode read() {
    return new ObjectMapper().readTree(new File("../docs/vectors.json"));
  }
}
