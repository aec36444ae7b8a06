package io.graphene;

import io.graphene.internal.wire.Frame;
import java.util.concurrent.CompletionStage;

/**
 * Unreliable datagrams between a client and an instance. Each is encrypted and authenticated, but
 * not signed. It arrives whole and at most once, perhaps out of order, and is never resent. A flow
 * is safe for many threads.
 */
public interface DatagramFlow extends Envelope, AutoCloseable {
  /** The size of the largest datagram. Over UDP, one of up to 1,100 bytes travels in one piece. */
  int MAX_SIZE = Frame.Datagram.MAX;

  /**
   * Sends a copy of the bytes, and never waits. They are dropped if the flow has ended, or if the
   * network is so far behind that 256 KiB are waiting.
   *
   * @throws IllegalArgumentException if there are more than {@link #MAX_SIZE}
   */
  void send(byte[] datagram);

  /** Completes when either side has closed it, or fails with a {@link GrapheneException}. */
  CompletionStage<Void> ended();

  /** Ends the flow for both sides. */
  @Override
  void close();
}
