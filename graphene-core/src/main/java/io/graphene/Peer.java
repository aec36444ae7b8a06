package io.graphene;

/**
 * An authenticated party.
 *
 * @param name its name, such as {@code prod/orders}
 * @param keyId the id of its root keys in hex, which tells one member of the name from another
 */
public record Peer(String name, String keyId) {
  @Override
  public String toString() {
    return name + " (key " + keyId + ")";
  }
}
