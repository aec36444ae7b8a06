package io.graphene.vectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;

/** The published known answers. A value's name is its path, such as {@code handshake/pub}. */
public final class Vectors {
  private static final JsonNode FILE = read();

  private Vectors() {}

  public static byte[] bytes(String name) {
    return HexFormat.of().parseHex(text(name));
  }

  public static String text(String name) {
    return FILE.requiredAt("/" + name).textValue();
  }

  public static long number(String name) {
    return FILE.requiredAt("/" + name).longValue();
  }

  private static JsonNode read() {
    try {
      return new ObjectMapper().readTree(new File("../docs/vectors.json"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
