package io.graphene.internal.wire;

import io.graphene.Reason;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One of each message and frame, with random fields. */
final class Samples {
  private Samples() {}

  static List<Message> messages(Random random) {
    return List.of(
        new Message.Pub(number(random), bytes(random)),
        new Message.Ack(bytes(random)),
        new Message.Recon(new SessionKey(bytes(random, 64)), bytes(random, 16), bytes(random, 16)),
        new Message.Req(random.nextBoolean(), Slice.of(bytes(random))),
        new Message.Res(Slice.of(bytes(random))),
        new Message.Exp(random.nextLong(), pick(random, Health.values())),
        new Message.ClearErr(pick(random, Reason.values())),
        new Message.SealedErr(bytes(random)));
  }

  static List<Frame> frames(Random random) {
    Slice data = Slice.of(bytes(random));
    Frame.Body body = new Frame.Body(data.length() + number(random) / 2, data);
    Map<String, String> headers = Map.of();
    for (int i = random.nextInt(4); i > 0; i--) {
      headers = Headers.with(headers, "H" + random.nextInt(), "ü" + random.nextInt());
    }
    Refusal why = new Refusal(pick(random, Reason.values()), "because " + random.nextInt());
    return List.of(
        new Frame.Call(number(random), random.nextBoolean(), number(random), "a.b", headers, body),
        new Frame.Reply(number(random), number(random), random.nextInt(1 << 30), headers, body),
        new Frame.Data(number(random), data),
        new Frame.Sign(number(random), number(random), List.of(bytes(random), bytes(random))),
        new Frame.Reset(number(random), random.nextBoolean(), why),
        new Frame.Credit(number(random), random.nextInt(1 << 30)),
        new Frame.End(number(random)),
        new Frame.Ping(),
        new Frame.Pong(number(random)),
        new Frame.Finish(random.nextBoolean()),
        new Frame.Drain(),
        new Frame.Close(number(random), random.nextBoolean(), why),
        new Frame.Renew(data),
        new Frame.Datagram(number(random), data),
        new Frame.Rekey());
  }

  private static long number(Random random) {
    return random.nextLong(1L << random.nextInt(57));
  }

  private static byte[] bytes(Random random) {
    return bytes(random, random.nextInt(1 << random.nextInt(12)));
  }

  private static byte[] bytes(Random random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private static <T> T pick(Random random, T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
