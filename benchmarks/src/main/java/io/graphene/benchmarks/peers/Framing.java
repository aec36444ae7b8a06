package io.graphene.benchmarks.peers;

import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Calls over a byte stream: a length of four bytes, the body, and perhaps a signature. A message is
 * copied once, into the array that its receiver gets. Everything runs on the event loop.
 */
abstract class Framing extends ChannelInboundHandlerAdapter {
  private static final int SIGNATURE = 64;
  private static final int SMALL = 16 * 1024;

  private final @Nullable Keys keys;
  private byte @Nullable [] message;
  private int length;
  private int filled;
  private boolean reading;

  /** One side's Ed25519 keys, from the provider that Graphene uses. */
  record Keys(SigningKey own, VerifyingKey other) {
    private static final SigningKey SERVER_KEY = SigningKey.generate(Signing.ED25519);
    private static final SigningKey CLIENT_KEY = SigningKey.generate(Signing.ED25519);

    static Keys server() {
      return new Keys(SERVER_KEY, CLIENT_KEY.verifyingKey());
    }

    static Keys client() {
      return new Keys(CLIENT_KEY, SERVER_KEY.verifyingKey());
    }
  }

  Framing(@Nullable Keys keys) {
    this.keys = keys;
  }

  abstract void received(ChannelHandlerContext context, byte[] body);

  /** Writes a message, and returns its last write. */
  final ChannelFuture send(ChannelHandlerContext context, byte[] body) {
    byte[] signature = keys == null ? null : keys.own().sign(body);
    int trailer = signature == null ? 0 : SIGNATURE;
    int copied = body.length > SMALL ? 0 : body.length;
    ByteBuf head = context.alloc().ioBuffer(Integer.BYTES + copied);
    ChannelFuture last =
        context.write(head.writeInt(body.length + trailer).writeBytes(body, 0, copied));
    if (copied < body.length) {
      // One write measured faster than flushing it in chunks.
      last = context.write(Unpooled.wrappedBuffer(body));
    }
    if (signature != null) {
      // It leaves at once, so the receiver verifies this message while the sender signs the next.
      return context.writeAndFlush(Unpooled.wrappedBuffer(signature));
    }
    // Answers to one read, and calls that are made together, share records and one system call.
    if (!reading) {
      context.executor().execute(context::flush);
    }
    return last;
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object bytes) {
    ByteBuf in = (ByteBuf) bytes;
    reading = true;
    try {
      while (in.isReadable()) {
        read(context, in);
      }
    } finally {
      in.release();
    }
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext context) {
    if (reading) {
      reading = false;
      context.flush();
    }
  }

  private void read(ChannelHandlerContext context, ByteBuf in) {
    byte[] whole = message;
    if (whole == null) {
      length = length << 8 | in.readUnsignedByte();
      if (++filled < Integer.BYTES) {
        return;
      }
      whole = new byte[length];
      message = whole;
      filled = 0;
    }
    int size = Math.min(in.readableBytes(), whole.length - filled);
    in.readBytes(whole, filled, size);
    filled += size;
    if (filled == whole.length) {
      message = null;
      filled = 0;
      received(context, keys == null ? whole : verified(keys.other(), whole));
    }
  }

  private static byte[] verified(VerifyingKey key, byte[] signed) {
    byte[] body = Arrays.copyOf(signed, signed.length - SIGNATURE);
    if (!key.verifies(body, Arrays.copyOfRange(signed, body.length, signed.length))) {
      throw new IllegalStateException("a signature did not verify");
    }
    return body;
  }
}
