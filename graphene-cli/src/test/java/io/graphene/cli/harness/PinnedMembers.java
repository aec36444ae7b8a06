package io.graphene.cli.harness;

import io.graphene.Identity;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import java.nio.file.Path;

/** A service, prod/orders, and a caller, prod/checkout, that pin each other in a folder. */
public final class PinnedMembers {
  private final Path folder;
  private final Identity orders = Identity.generate("prod/orders");
  private final Identity checkout = Identity.generate("prod/checkout");

  /** Writes the folders orders and checkout, and the file pins.json. */
  public PinnedMembers(Path folder) {
    this.folder = folder;
    orders.save(folder.resolve("orders"));
    checkout.save(folder.resolve("checkout"));
    TrustAnchor.savePins(pins(), orders, checkout);
  }

  public Path pins() {
    return folder.resolve("pins.json");
  }

  public Identity orders() {
    return orders;
  }

  public TrustAnchor anchor() {
    return TrustAnchor.load(pins());
  }

  /** Returns an instance of prod/orders on a free port that allows prod/*, with these flags too. */
  public Cli instance(Object... flags) {
    return Cli.graphene("instance", "--listen", "127.0.0.1:0", "--allow", "prod/*")
        .with("--identity", folder.resolve("orders"), "--pinned", pins())
        .with(flags);
  }

  /** Starts building a Java client by which prod/checkout reaches prod/orders at an address. */
  public GrapheneClient.Builder clientBuilder(String address) {
    return GrapheneClient.builder(checkout).pinnedKeys(anchor()).target("prod/orders@" + address);
  }

  /** Returns a command by which prod/checkout reaches prod/orders at an address. */
  public Cli client(String command, String address, Object... flags) {
    return Cli.graphene(command, "prod/orders@" + address)
        .with("--identity", folder.resolve("checkout"), "--pinned", pins())
        .with(flags);
  }
}
