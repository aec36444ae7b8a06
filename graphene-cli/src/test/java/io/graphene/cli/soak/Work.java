package io.graphene.cli.soak;

import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** One use of a client. It throws {@link AssertionError} if an answer is wrong. */
interface Work {
  void run(GrapheneClient client) throws IOException;

  /** Returns a signed call that must run at most once, with a body of up to this size. */
  static Work counted(Ledger ledger, int size) {
    return client -> {
      int number = ledger.nextNumber();
      Request request = Request.of("echo", noise(size)).header(Ledger.HEADER, "" + number);
      try {
        checkSigned(request, client.send(request));
        ledger.answered(number);
      } catch (GrapheneException e) {
        ledger.failed(number, e.mayHaveRun());
        throw e;
      }
    };
  }

  static Work idempotent(int size) {
    return client -> {
      Request request = Request.of("echo", noise(size)).idempotent();
      checkSigned(request, client.send(request));
    };
  }

  static Work unsigned(int size) {
    return client -> {
      byte[] body = noise(size);
      checkEcho(body, client.send(Request.of("echo", body)).body());
    };
  }

  /** Returns a stream that echoes this many pieces, and then ends cleanly. */
  static Work stream(int pieces) {
    return client -> {
      try (GrapheneStream stream = open(client)) {
        for (int i = 0; i < pieces; i++) {
          echo(stream);
        }
        stream.shutdownOutput();
        checkEcho(new byte[0], stream.input().readAllBytes());
      }
    };
  }

  /** Returns a stream and a large call that are given up halfway. */
  static Work abandoned() {
    return client -> {
      GrapheneStream stream = open(client);
      var call = client.sendAsync(Request.of("echo", noise(1 << 20)));
      try {
        echo(stream);
        stream.output().write(noise(30_000));
      } finally {
        call.cancel(false);
        stream.reset("the caller has lost interest");
      }
    };
  }

  static GrapheneStream open(GrapheneClient client) {
    GrapheneStream stream = client.openStream("echo");
    stream.readTimeout(Duration.ofSeconds(60));
    stream.writeTimeout(Duration.ofSeconds(60));
    return stream;
  }

  /** Sends a piece that fits a stream's window, and reads it back. */
  static void echo(GrapheneStream stream) throws IOException {
    byte[] piece = noise(32_000);
    stream.output().write(piece);
    checkEcho(piece, stream.input().readNBytes(piece.length));
  }

  /** Returns from half this many random bytes to all of them. */
  static byte[] noise(int most) {
    byte[] bytes = new byte[ThreadLocalRandom.current().nextInt(most / 2, most + 1)];
    ThreadLocalRandom.current().nextBytes(bytes);
    return bytes;
  }

  private static void checkSigned(Request request, Response response) {
    checkEcho(request.body(), response.body());
    if (!response.peer().name().equals(Fleet.SERVICE)
        || response.receipt().filter(proof -> proof.matchesRequest(request.body())).isEmpty()) {
      throw new AssertionError("a response lacks the service's receipt for its request");
    }
  }

  private static void checkEcho(byte[] sent, byte[] received) {
    if (!Arrays.equals(sent, received)) {
      throw new AssertionError("a wrong echo, from byte " + Arrays.mismatch(sent, received));
    }
  }
}
