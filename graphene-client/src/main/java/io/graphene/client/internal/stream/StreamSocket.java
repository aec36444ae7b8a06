package io.graphene.client.internal.stream;

import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Waiting;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The workings of a {@link Socket} whose {@code connect} opens a stream. */
public final class StreamSocket extends SocketImpl {
  private static final int BUFFER = 64 * 1024;

  private final GrapheneClient client;
  private final Request request;

  // Libraries set and read these. Only the timeout and a linger time of zero have any effect.
  private final Map<Integer, Object> options =
      new ConcurrentHashMap<>(
          Map.of(
              SO_TIMEOUT,
              0,
              SO_LINGER,
              false,
              TCP_NODELAY,
              true,
              SO_KEEPALIVE,
              true,
              SO_REUSEADDR,
              false,
              SO_OOBINLINE,
              false,
              IP_TOS,
              0,
              SO_SNDBUF,
              BUFFER,
              SO_RCVBUF,
              BUFFER,
              SO_BINDADDR,
              InetAddress.getLoopbackAddress()));

  private @Nullable CompletableFuture<GrapheneStream> opening;
  private boolean closed;
  private volatile @Nullable GrapheneStream stream;
  private volatile boolean inputShut;

  private StreamSocket(GrapheneClient client, Request request) {
    this.client = client;
    this.request = request;
  }

  /** Returns a socket that is not yet connected. */
  public static Socket unconnected(GrapheneClient client, Request request) throws SocketException {
    return new Socket(new StreamSocket(client, request)) {};
  }

  @Override
  protected void create(boolean streaming) {}

  @Override
  protected void bind(InetAddress host, int port) {}

  @Override
  protected void connect(String host, int port) throws IOException {
    connect(InetSocketAddress.createUnresolved(host, port), 0);
  }

  @Override
  protected void connect(InetAddress host, int port) throws IOException {
    connect(new InetSocketAddress(host, port), 0);
  }

  @Override
  protected void connect(SocketAddress endpoint, int timeout) throws IOException {
    InetSocketAddress named = (InetSocketAddress) endpoint;
    address = named.isUnresolved() ? InetAddress.getLoopbackAddress() : named.getAddress();
    port = named.getPort();
    try {
      stream = Waiting.result(() -> open(timeout));
      applyTimeout();
    } catch (CancellationException e) {
      throw new SocketException("the socket was closed");
    } catch (GrapheneException e) {
      IOException failure =
          e.reason() == Reason.DEADLINE_EXCEEDED
              ? new SocketTimeoutException(e.getMessage())
              : new ConnectException(e.getMessage());
      failure.initCause(e);
      throw failure;
    }
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    return new FilterInputStream(stream().input()) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
          return in.read(bytes, offset, length);
        } catch (IOException e) {
          if (inputShut) {
            return -1;
          }
          throw e;
        }
      }
    };
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    return stream().output();
  }

  @Override
  protected int available() throws IOException {
    return stream().input().available();
  }

  @Override
  protected void shutdownInput() throws IOException {
    inputShut = true;
    stream().input().close();
  }

  @Override
  protected void shutdownOutput() throws IOException {
    stream().shutdownOutput();
  }

  @Override
  protected synchronized void close() {
    closed = true;
    if (opening != null && !opening.cancel(false) && !opening.isCompletedExceptionally()) {
      GrapheneStream open = opening.join();
      if (Integer.valueOf(0).equals(options.get(SO_LINGER))) {
        open.reset("the socket was reset");
      }
      open.close();
    }
  }

  @Override
  public void setOption(int option, Object value) {
    options.put(option, value);
    applyTimeout();
  }

  @Override
  public Object getOption(int option) throws SocketException {
    Object value = options.get(option);
    if (value == null) {
      throw new SocketException("a stream has no option " + option);
    }
    return value;
  }

  @Override
  protected void listen(int backlog) throws IOException {
    throw new SocketException("a stream cannot listen");
  }

  @Override
  protected void accept(SocketImpl socket) throws IOException {
    throw new SocketException("a stream cannot accept");
  }

  @Override
  protected void sendUrgentData(int data) throws IOException {
    throw new SocketException("a stream has no urgent data");
  }

  private synchronized CompletableFuture<GrapheneStream> open(int timeout) {
    if (closed) {
      throw new CancellationException();
    }
    opening =
        client.openStreamAsync(
            timeout == 0 ? request : request.timeout(Duration.ofMillis(timeout)));
    return opening;
  }

  private void applyTimeout() {
    GrapheneStream open = stream;
    if (open != null && options.get(SO_TIMEOUT) instanceof Integer millis) {
      open.readTimeout(Duration.ofMillis(millis));
    }
  }

  private GrapheneStream stream() throws SocketException {
    GrapheneStream open = stream;
    if (open == null) {
      throw new SocketException("the socket is not connected");
    }
    return open;
  }
}
