package io.graphene.cli.soak;

import io.graphene.internal.wire.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Connections to one server, each of which has begun a large PUB and will never finish it. */
final class Crowd implements AutoCloseable {
  static final int NEARLY_ALL = 59_000;

  private static final byte[] PUB = new Message.Pub(1, new byte[NEARLY_ALL + 500]).encode();

  private final int port;
  private final List<Socket> sockets = new ArrayList<>();

  Crowd(Server server) {
    this.port = server.process().port();
  }

  /** Adds connections that each send this many bytes. */
  void join(int count, int bytes) throws IOException {
    for (int i = 0; i < count; i++) {
      Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
      sockets.add(socket);
      send(socket, bytes);
    }
  }

  /** Sends one more byte on each, and returns how many the server still holds. */
  int drip() throws IOException {
    int held = 0;
    for (Socket socket : sockets) {
      held += send(socket, 1) ? 1 : 0;
    }
    return held;
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private static boolean send(Socket socket, int bytes) throws IOException {
    try {
      socket.getOutputStream().write(PUB, 0, bytes);
      return true;
    } catch (IOException cutOff) {
      socket.close();
      return false;
    }
  }
}
