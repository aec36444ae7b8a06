package io.graphene.client;

import static java.util.Objects.requireNonNull;

import io.graphene.Request;
import io.graphene.client.internal.stream.StreamSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;

/**
 * Makes sockets that are streams to one service, so that an HTTP client or a database driver runs
 * over Graphene. The host and port that a socket is told to connect to play no part in where it
 * goes.
 */
public final class GrapheneSocketFactory extends SocketFactory {
  private static final Map<String, SocketSettings> SHARED = new ConcurrentHashMap<>();

  private final GrapheneClient client;
  private final Request request;

  /** Creates a factory whose sockets lead to the service's tunnel target. */
  public GrapheneSocketFactory(GrapheneClient client) {
    this(client, Request.of(Tunnel.METHOD, ""));
  }

  /** Creates a factory whose sockets open their streams with this request. */
  public GrapheneSocketFactory(GrapheneClient client, Request request) {
    this.client = requireNonNull(client);
    this.request = requireNonNull(request);
  }

  /**
   * Creates a factory from one string, as the PostgreSQL driver does: a target, then any of {@code
   * ;identity=DIR}, {@code ;pinned=FILE}, {@code ;suite=NAME} and {@code ;method=NAME}. The folder
   * defaults to {@code $GRAPHENE_IDENTITY}. Equal strings share one client, which is never closed.
   *
   * @throws IllegalArgumentException if the string is not in that form
   * @throws io.graphene.GrapheneException if a file cannot be used
   */
  public GrapheneSocketFactory(String settings) {
    // A driver makes a new factory for every connection.
    this(SHARED.computeIfAbsent(settings, SocketSettings::open));
  }

  private GrapheneSocketFactory(SocketSettings shared) {
    this(shared.client(), shared.request());
  }

  @Override
  public Socket createSocket() throws IOException {
    return StreamSocket.unconnected(client, request);
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket(InetAddress.getByAddress(host, new byte[] {127, 0, 0, 1}), port);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(host, port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    Socket socket = createSocket();
    socket.connect(new InetSocketAddress(host, port));
    return socket;
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(host, port);
  }
}
