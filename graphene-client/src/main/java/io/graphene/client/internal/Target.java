package io.graphene.client.internal;

import io.graphene.internal.log.Text;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.Names;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A service's name, and the addresses that lead to it. */
public record Target(String name, List<Address> addresses) {
  /**
   * Reads {@code NAME@HOST:PORT}, with more addresses after commas.
   *
   * @throws IllegalArgumentException if it is not in that form
   */
  public static Target parse(String text) {
    String[] parts = text.split("@", -1);
    if (parts.length != 2) {
      throw new IllegalArgumentException(
          Text.quoted(text)
              + " is not a target; write NAME@HOST:PORT, such as prod/orders@10.0.0.5:7443");
    }
    return new Target(
        Names.parse(parts[0]), Arrays.stream(parts[1].split(",", -1)).map(Address::parse).toList());
  }

  @Override
  public String toString() {
    return name + "@" + addresses.stream().map(Address::toString).collect(Collectors.joining(","));
  }
}
