package io.graphene.internal.netty;

import io.graphene.internal.log.Text;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** A host and a port, as a user writes them. The host is looked up each time that it is needed. */
public record Address(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9A-Za-z:.%]+)]|([0-9A-Za-z._-]+)):([0-9]{1,5})");

  /**
   * Reads {@code HOST:PORT} or {@code [IPV6]:PORT}.
   *
   * @throws IllegalArgumentException if it is neither
   */
  public static Address parse(String text) {
    var parts = FORM.matcher(text.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
      throw new IllegalArgumentException(
          Text.quoted(text) + " is not an address; write HOST:PORT, such as 10.0.0.5:7443");
    }
    String host = Objects.requireNonNullElse(parts.group(1), parts.group(2));
    return new Address(host.toLowerCase(Locale.ROOT), Integer.parseInt(parts.group(3)));
  }

  /** Returns the address of a socket, by number. */
  public static Address of(InetSocketAddress socket) {
    return new Address(
        io.netty.util.NetUtil.toAddressString(socket.getAddress()), socket.getPort());
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
