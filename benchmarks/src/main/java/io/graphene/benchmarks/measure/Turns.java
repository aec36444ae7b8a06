package io.graphene.benchmarks.measure;

import static java.util.Comparator.comparingLong;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has the measuring JVMs take turns. A shared machine's speed drifts by tens of percent in a
 * minute, so a ratio holds only if its two sides were timed moments apart. Each JVM asks for its
 * next turn with a rank, and the lowest goes first.
 */
final class Turns {
  /** The rank of the work that is not timed. The JVMs do that side by side. */
  private static final long LAST = Long.MAX_VALUE;

  private static final int PATIENCE_MILLIS = 300_000;
  // Static, since JMH makes the benchmark's objects. Under JMH's own launcher it stays null.
  private static volatile @Nullable Socket umpire;

  private record Request(Socket from, long rank) {}

  private Turns() {}

  /** In a measuring JVM, says where it listens, and waits for {@link #give} to connect. */
  static void join() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      System.out.println("listening on loopback:" + listener.getLocalPort());
      listener.setSoTimeout(PATIENCE_MILLIS);
      umpire = listener.accept();
    }
  }

  /** Ends this JVM's turn, and waits until the other peers have caught up with a step of a cell. */
  @SuppressWarnings("EnumOrdinal") // Every JVM runs the same build.
  static void take(Cell cell, int step) {
    take((long) cell.workload().ordinal() << 56 | (long) cell.size() << 24 | step);
  }

  /** Waits until every JVM has had its last turn. */
  static void leave() {
    take(LAST);
  }

  private static void take(long rank) {
    Socket socket = umpire;
    try {
      if (socket != null) {
        socket.getOutputStream().write(ByteBuffer.allocate(Long.BYTES).putLong(rank).array());
        new DataInputStream(socket.getInputStream()).readByte();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives turns to the JVMs on these ports, until all have left. */
  static void give(List<Integer> ports) throws IOException {
    List<Socket> sockets = new ArrayList<>();
    try {
      List<Request> waiting = new ArrayList<>();
      for (int port : ports) {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.add(socket);
        socket.setSoTimeout(PATIENCE_MILLIS);
        waiting.add(hear(socket));
      }
      while (!waiting.isEmpty()) {
        Request next = Collections.min(waiting, comparingLong(Request::rank));
        waiting.remove(next);
        next.from().getOutputStream().write(0);
        if (next.rank() != LAST) {
          waiting.add(hear(next.from()));
        }
      }
    } catch (EOFException e) {
      throw new IOException("a measuring JVM failed", e);
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }

  private static Request hear(Socket socket) throws IOException {
    return new Request(socket, new DataInputStream(socket.getInputStream()).readLong());
  }
}
