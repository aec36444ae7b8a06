package io.graphene.client.internal.stream;

import static java.util.Objects.requireNonNull;

import io.graphene.DatagramFlow;
import io.graphene.GrapheneException;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.internal.log.Text;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramFlow}: a stream that carries no bytes of its own, only datagrams beside it. */
public final class Flow implements DatagramFlow, StreamEnd {
  private static final int MAX_WAITING = 256 * 1024;
  private static final int OVERHEAD = 64;

  private final Executor loop;
  private final String method;
  private final Map<String, String> headers;
  private final BiConsumer<Flow, byte[]> receiver;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final AtomicInteger waiting = new AtomicInteger();
  private final List<byte[]> beforeOpening = new ArrayList<>();
  private volatile @Nullable Peer peer;
  private @Nullable MuxStream stream;
  private boolean closing;

  /** Creates a flow on its connection's loop, where the receiver runs and must not throw. */
  public Flow(
      Executor loop,
      String method,
      Map<String, String> headers,
      BiConsumer<Flow, byte[]> receiver) {
    this.loop = loop;
    this.method = method;
    this.headers = headers;
    this.receiver = receiver;
  }

  @Override
  public Peer peer() {
    return requireNonNull(peer);
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public Map<String, String> headers() {
    return headers;
  }

  @Override
  public void send(byte[] datagram) {
    if (datagram.length > MAX_SIZE) {
      throw new IllegalArgumentException(
          "a datagram of " + datagram.length + " bytes is past the limit of " + MAX_SIZE);
    }
    if (ended.isDone() || waiting.get() > MAX_WAITING) {
      return;
    }
    byte[] copy = datagram.clone();
    waiting.addAndGet(OVERHEAD + copy.length);
    loop.execute(() -> pass(copy));
  }

  @Override
  public CompletionStage<Void> ended() {
    return ended.minimalCompletionStage();
  }

  @Override
  public void close() {
    loop.execute(this::peerEnded);
  }

  /** Ends the open flow in failure. Call it on the loop. */
  public void reset(Refusal why) {
    requireNonNull(stream).reset(why);
  }

  @Override
  public void opened(MuxStream open) {
    stream = open;
    peer = open.peer();
    beforeOpening.forEach(this::pass);
    beforeOpening.clear();
    if (closing) {
      open.end();
    }
  }

  @Override
  public int pending() {
    return 0;
  }

  @Override
  public void pull(ByteBuffer target) {}

  @Override
  public void received(Slice bytes) {
    reset(
        new Refusal(Reason.UNKNOWN_METHOD, Text.quoted(method) + " carries datagrams, not bytes"));
  }

  @Override
  public void datagram(Slice bytes) {
    if (!closing) {
      receiver.accept(this, bytes.copy());
    }
  }

  @Override
  public void peerEnded() {
    closing = true;
    if (stream != null) {
      stream.end();
    }
  }

  @Override
  public void closed(@Nullable GrapheneException failure) {
    if (failure == null) {
      ended.complete(null);
    } else {
      ended.completeExceptionally(failure);
    }
  }

  private void pass(byte[] datagram) {
    if (stream == null) {
      beforeOpening.add(datagram);
    } else {
      waiting.addAndGet(-OVERHEAD - datagram.length);
      stream.sendDatagram(datagram);
    }
  }
}
