package io.graphene.cfe;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Slice;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Random;

/** One end of a connection, which a test drives message by message. */
final class Wire implements AutoCloseable {
  static final Message.Pub PUB = new Message.Pub(1, noise(1300));
  static final Message.Ack ACK = new Message.Ack(noise(1200));

  final Socket socket;
  private final DataInputStream in;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    this.in = new DataInputStream(socket.getInputStream());
  }

  static Wire to(int port) throws IOException {
    return new Wire(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  static Message.Recon recon(long route) {
    return new Message.Recon(SessionKey.of(route, noise(64)), noise(Message.RANDOM), noise(16));
  }

  static Message request(int size) {
    return new Message.Req(true, Slice.of(noise(size)));
  }

  static Message response(int size) {
    return new Message.Res(Slice.of(noise(size)));
  }

  static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  Wire send(Message... messages) throws IOException {
    for (Message message : messages) {
      send(message.encode());
    }
    return this;
  }

  Wire send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  byte[] read(int count) throws IOException {
    return in.readNBytes(count);
  }

  Message receive() throws IOException {
    int header = in.readInt();
    byte[] whole = new byte[MessageType.HEADER + MessageType.bodyLength(header)];
    ByteBuffer.wrap(whole).putInt(header);
    in.readFully(whole, MessageType.HEADER, whole.length - MessageType.HEADER);
    return Message.decode(Slice.of(whole));
  }

  /** Asserts that exactly these messages come next. */
  Wire expect(Message... messages) throws IOException {
    for (Message message : messages) {
      Message received = receive();
      assertThat(received.encode()).as("%s", received).isEqualTo(message.encode());
    }
    return this;
  }

  /** Asserts a clean end: a reset throws. */
  void expectEnd() throws IOException {
    assertThat(in.read()).as("the end of the stream").isEqualTo(-1);
  }

  /** Closes with a reset, as the kernel does for a process that dies with bytes unread. */
  void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
