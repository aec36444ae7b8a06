package io.graphene.testing;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** A plain TCP server on loopback, with a thread for each connection: a tunnel's target. */
public final class PlainServer implements AutoCloseable {
  /** Sends back what it reads. */
  public static final Service ECHO =
      socket -> socket.getInputStream().transferTo(socket.getOutputStream());

  private static final ThreadFactory THREADS = Workers.daemons("plain-server");

  private final ServerSocket listener;
  private final Thread acceptor;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();

  /** Serves one connection, which is closed afterwards. */
  public interface Service {
    void serve(Socket socket) throws Exception;
  }

  /** Listens on a free port. */
  public PlainServer(Service service) throws IOException {
    this(0, service);
  }

  /** Listens on the given port. */
  public PlainServer(int port, Service service) throws IOException {
    listener = new ServerSocket(port, 1024, InetAddress.getLoopbackAddress());
    acceptor = THREADS.newThread(() -> accept(service));
    acceptor.start();
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns its address as HOST:PORT. */
  public String address() {
    return "127.0.0.1:" + port();
  }

  /** Returns how many connections it has accepted. */
  public int connections() {
    return connections.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    try {
      // The port stays open for as long as a thread waits on it.
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (Socket socket : open) {
      socket.close();
    }
  }

  private void accept(Service service) {
    try {
      while (!listener.isClosed()) {
        Socket socket = listener.accept();
        connections.incrementAndGet();
        open.add(socket);
        THREADS.newThread(() -> serve(service, socket)).start();
      }
    } catch (IOException closed) {
      // Closing the listener is how this loop ends.
    }
  }

  private void serve(Service service, Socket socket) {
    try (socket) {
      service.serve(socket);
    } catch (Exception cut) {
      // A test that cares catches it in its service.
    } finally {
      open.remove(socket);
    }
  }
}
