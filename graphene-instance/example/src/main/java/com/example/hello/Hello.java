package com.example.hello;

import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;

/** Starts a service, calls it, and verifies the receipt as a third party would. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) {
    Identity orders = Identity.generate("prod/orders");
    Identity checkout = Identity.generate("prod/checkout");
    TrustAnchor pins = TrustAnchor.pinning(orders, checkout);

    try (GrapheneServer server =
            GrapheneServer.builder(orders)
                .pinnedKeys(pins)
                .host("127.0.0.1")
                .port(0)
                .allow("prod/checkout")
                .handle("greet", request -> Response.of("hello, " + request.peer().name()))
                .start();
        GrapheneClient client =
            GrapheneClient.builder(checkout)
                .pinnedKeys(pins)
                .target("prod/orders@127.0.0.1:" + server.port())
                .build()) {
      Response response = client.send(Request.of("greet", ""));
      Receipt receipt = Receipt.parse(response.receipt().orElseThrow().toJson());
      receipt.verify(pins);
      System.out.println(response.text() + ", signed by " + receipt.signer().name());
    }
  }
}
