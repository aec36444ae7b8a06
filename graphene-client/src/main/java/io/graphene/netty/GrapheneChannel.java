package io.graphene.netty;

import io.graphene.Envelope;
import io.netty.channel.socket.DuplexChannel;

/**
 * A stream as a Netty channel of {@code ByteBuf}s, on its connection's event loop. It honours
 * {@code AUTO_READ}, the write water marks and {@code ALLOW_HALF_CLOSURE} as a TCP channel does.
 *
 * <p>Closing it delivers what has been written. If it is cut or reset, its pipeline gets the bytes
 * that had arrived, then an {@link java.io.IOException} whose cause is a {@link
 * io.graphene.GrapheneException}, and then it closes.
 */
public interface GrapheneChannel extends Envelope, DuplexChannel {
  /** Abandons the stream and closes the channel. The peer gets an error with this message. */
  void reset(String message);
}
