package io.graphene;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;

/**
 * A two-way stream of bytes, encrypted and authenticated but not signed. One thread may read while
 * another writes, and any thread may close or reset it. An event loop must not read or write.
 *
 * <p>The input ends only if the peer ended its output and every byte has arrived. Anything else is
 * an {@link IOException}, whose cause is a {@link GrapheneException} with the reason.
 */
public interface GrapheneStream extends Envelope, Closeable {
  /** Returns the peer's bytes. Closing the input discards the rest of them. */
  InputStream input();

  /**
   * Returns where to write. Bytes leave with no flush, and a write waits while the peer is behind.
   * Closing the output is the same as {@link #shutdownOutput}.
   */
  OutputStream output();

  /** Ends the output, after the bytes already written. The input stays open. */
  void shutdownOutput();

  /**
   * Sets how long a read may wait before it throws {@link java.net.SocketTimeoutException}, which
   * leaves the stream usable. The default, zero, is no limit.
   */
  void readTimeout(Duration timeout);

  /**
   * Sets how long a write may wait with no progress before it resets the stream and throws {@link
   * java.net.SocketTimeoutException}. The default, zero, is no limit.
   */
  void writeTimeout(Duration timeout);

  /**
   * Abandons the stream, and drops whatever has not been sent. The peer gets {@link
   * Reason#CANCELLED} with this message.
   */
  void reset(String message);

  /**
   * Ends the output and discards further input, without waiting. The bytes already written are
   * still delivered. If another thread is in the middle of a write, the stream is reset instead.
   */
  @Override
  void close();
}
