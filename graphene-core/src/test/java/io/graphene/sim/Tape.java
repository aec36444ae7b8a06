package io.graphene.sim;

import io.graphene.GrapheneException;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.wire.Slice;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A stream's owner that sends what it is given, and keeps all that it receives. */
public final class Tape implements StreamEnd {
  public final ByteArrayOutputStream received = new ByteArrayOutputStream();
  public final List<byte[]> datagrams = new ArrayList<>();
  public MuxStream stream;
  public boolean closed;
  public GrapheneException failure;

  private ByteBuffer unsent = ByteBuffer.allocate(0);

  /** Sends these bytes, and then ends its half. */
  public void play(byte[] bytes) {
    unsent = ByteBuffer.wrap(bytes);
    stream.end();
  }

  @Override
  public void opened(MuxStream open) {
    stream = open;
  }

  @Override
  public int pending() {
    return unsent.remaining();
  }

  @Override
  public void pull(ByteBuffer target) {
    byte[] next = new byte[target.remaining()];
    unsent.get(next);
    target.put(next);
  }

  @Override
  public void received(Slice bytes) {
    received.writeBytes(bytes.copy());
    stream.consumed(bytes.length());
  }

  @Override
  public void datagram(Slice bytes) {
    datagrams.add(bytes.copy());
  }

  @Override
  public void peerEnded() {}

  @Override
  public void closed(GrapheneException why) {
    closed = true;
    failure = why;
  }
}
