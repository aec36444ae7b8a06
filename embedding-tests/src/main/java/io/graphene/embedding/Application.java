package io.graphene.embedding;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Calls a peer, which calls back, so that both ends of each suite run here. It then prints the
 * native libraries that the process holds.
 */
public final class Application {
  private Application() {}

  /** Takes the folder with its identity and the pins, the peer's target, and the suites' names. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    String provider = System.getProperty("provider");
    if (provider != null) {
      Security.insertProviderAt(
          Class.forName(provider).asSubclass(Provider.class).getConstructor().newInstance(), 1);
      Security.insertProviderAt(new Watcher(), 1);
    }
    try {
      Identity identity = Identity.load(Path.of(args[0], "application"));
      TrustAnchor pins = TrustAnchor.load(Path.of(args[0], "pins.json"));
      for (String suite : List.of(args).subList(2, args.length)) {
        exchange(identity, pins, args[1], Suite.parse(suite));
      }
    } catch (GrapheneException e) {
      System.out.println(e.reason() + ": " + e.getMessage());
      System.exit(1);
    }
    String mapped = Files.readString(Path.of("/proc/self/maps"));
    System.out.println(
        "native: "
            + List.of("amazonCorretto", "conscrypt", "epoll").stream()
                .filter(name -> mapped.matches("(?s).*lib\\w*" + name + "[^/\n]*\\.so.*"))
                .toList());
  }

  private static void exchange(Identity identity, TrustAnchor pins, String target, Suite suite) {
    try (GrapheneServer server =
            GrapheneServer.builder(identity)
                .pinnedKeys(pins)
                .suite(suite)
                .host("127.0.0.1")
                .port(0)
                .allow("test/peer")
                .handle("greet", request -> Response.of("hello"))
                .start();
        GrapheneClient client =
            GrapheneClient.builder(identity).pinnedKeys(pins).suite(suite).target(target).build()) {
      Response response = client.send(Request.of("call-back", suite.name() + " " + server.port()));
      Receipt.parse(response.receipt().orElseThrow().toJson()).verify(pins);
      System.out.println(response.text() + " over " + suite.name());
    }
  }

  /** Tells of each request for cryptography that goes to whichever provider is listed first. */
  private static final class Watcher extends Provider {
    private static final long serialVersionUID = 1;
    private static final Set<String> WATCHED = Set.of("Cipher", "KeyAgreement", "KeyPairGenerator");

    Watcher() {
      super("Watcher", "1", "Offers nothing");
    }

    @Override
    public @Nullable Service getService(String type, String algorithm) {
      if (WATCHED.contains(type)) {
        System.out.println("the application's provider was asked for " + algorithm);
      }
      return null;
    }
  }
}
