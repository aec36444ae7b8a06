package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.wire.Deframer;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** One probe, on a connection of its own. */
public final class TcpProbe extends SimpleChannelInboundHandler<ByteBuf> {
  private static final int TIMEOUT_SECONDS = 2;

  private final Deframer deframer = new Deframer();
  private final CompletableFuture<Message.Exp> answer = new CompletableFuture<>();

  private TcpProbe() {}

  /** Asks an instance for its route and health. */
  public static CompletableFuture<Message.Exp> send(EventLoop loop, InetSocketAddress address) {
    TcpProbe probe = new TcpProbe();
    ChannelFuture connecting = Transport.client(loop).handler(probe).connect(address);
    connecting.addListener(connected -> {
      if (connected.isSuccess()) {
        var _ =
            connecting
                .channel()
                .writeAndFlush(Unpooled.wrappedBuffer(Message.Recon.probe().encode()));
      } else if (connected.cause() instanceof ChannelException noSocket) {
        probe.answer.completeExceptionally(
            new GrapheneException(Reason.OVERLOADED, Transport.describe(noSocket)));
      } else {
        probe.fail(Transport.describe(connected.cause()));
      }
    });
    var timeout =
        loop.schedule(
            () -> probe.fail("no answer within " + TIMEOUT_SECONDS + " s"),
            TIMEOUT_SECONDS,
            SECONDS);
    return probe.answer.whenComplete((answer, failure) -> {
      timeout.cancel(false);
      Leg.close(connecting.channel());
    });
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    Message message = deframer.next(bytes.nioBuffer());
    if (message instanceof Message.Exp exp) {
      if (exp.route() == 0) {
        // Relaying to a front end could go round in a circle.
        fail("it is a front end; list the instances themselves");
      } else {
        answer.complete(exp);
      }
    } else if (message instanceof Message.ClearErr err) {
      fail("it refused a probe with " + err.reason());
    } else if (message != null) {
      fail("it answered a probe with " + message.type());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail("it closed the connection without an answer");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause instanceof GrapheneException typed ? typed.getMessage() : Transport.describe(cause));
  }

  private void fail(String why) {
    if (!answer.isDone()) {
      answer.completeExceptionally(new GrapheneException(Reason.UNREACHABLE, why));
    }
  }
}
