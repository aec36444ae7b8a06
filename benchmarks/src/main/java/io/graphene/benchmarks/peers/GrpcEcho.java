package io.graphene.benchmarks.peers;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.netty.SharedLoops;
import io.graphene.internal.netty.Transport;
import io.grpc.CallOptions;
import io.grpc.Drainable;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** Unary grpc-java calls over mutual TLS, with raw bytes for messages and no executors. */
final class GrpcEcho implements EchoServer {
  private static final MethodDescriptor<byte[], byte[]> ECHO =
      MethodDescriptor.newBuilder(new Bytes(), new Bytes())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Echo/echo")
          .build();

  private final EventLoopGroup group = Transport.newGroup("peer-server", 1, true);
  private final Tls tls = Tls.boringSsl(Tls.X25519);
  private final SslContext context = tls.serverContext(GrpcSslContexts::configure);
  private final Server server;

  GrpcEcho() {
    ServerCalls.UnaryMethod<byte[], byte[]> echo =
        (body, response) -> {
          response.onNext(body);
          response.onCompleted();
        };
    try {
      server =
          NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
              .bossEventLoopGroup(group)
              .workerEventLoopGroup(group)
              .channelFactory(Transport.server(group).config().channelFactory()::newChannel)
              .sslContext(context)
              .directExecutor()
              .addService(
                  ServerServiceDefinition.builder("Echo")
                      .addMethod(ECHO, ServerCalls.asyncUnaryCall(echo))
                      .build())
              .build()
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public InetSocketAddress address() {
    return (InetSocketAddress) server.getListenSockets().get(0);
  }

  @Override
  public EchoClient newClient(InetSocketAddress address) {
    return new Client(address, tls.clientContext(GrpcSslContexts::configure));
  }

  @Override
  public Handshakes handshakes() {
    return new Handshakes(tls.fullHandshakes(), 0);
  }

  @Override
  public void close() {
    server.shutdownNow();
    Transport.shutDown(group);
    ReferenceCountUtil.release(context);
  }

  private static final class Client implements EchoClient {
    private final SslContext context;
    private final ManagedChannel channel;

    Client(InetSocketAddress address, SslContext context) {
      EventLoop loop = SharedLoops.acquire();
      this.context = context;
      this.channel =
          NettyChannelBuilder.forAddress(address)
              .eventLoopGroup(loop)
              .channelFactory(Transport.client(loop).config().channelFactory()::newChannel)
              .sslContext(context)
              .directExecutor()
              .disableRetry()
              .build();
    }

    @Override
    public CompletableFuture<byte[]> call(byte[] body) {
      CompletableFuture<byte[]> response = new CompletableFuture<>();
      ClientCalls.asyncUnaryCall(
          channel.newCall(ECHO, CallOptions.DEFAULT),
          body,
          new StreamObserver<>() {
            private byte[] answer = {};

            @Override
            public void onNext(byte[] value) {
              answer = value;
            }

            @Override
            public void onError(Throwable failure) {
              response.completeExceptionally(failure);
            }

            @Override
            public void onCompleted() {
              response.complete(answer);
            }
          });
      return response;
    }

    @Override
    public void close() {
      try {
        channel.shutdownNow().awaitTermination(5, SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      ReferenceCountUtil.release(context);
      SharedLoops.release();
    }
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] body) {
      return new Body(body);
    }

    @Override
    public byte[] parse(InputStream in) {
      try {
        byte[] body = new byte[in.available()];
        in.readNBytes(body, 0, body.length);
        return body;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Spares gRPC a copy buffer, as its protobuf marshaller does. */
  private static final class Body extends ByteArrayInputStream implements Drainable {
    Body(byte[] body) {
      super(body);
    }

    @Override
    public int drainTo(OutputStream out) throws IOException {
      int size = available();
      out.write(buf, pos, size);
      pos = count;
      return size;
    }
  }
}
