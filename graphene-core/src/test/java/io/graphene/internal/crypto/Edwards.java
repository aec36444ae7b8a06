package io.graphene.internal.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;

import io.graphene.internal.wire.Writer;
import java.math.BigInteger;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.util.BigIntegers;

/** Slow arithmetic on Ed25519's curve, to make the signatures that no library will. */
final class Edwards {
  static final BigInteger ORDER =
      TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));

  private static final BigInteger P = TWO.pow(255).subtract(BigInteger.valueOf(19));
  private static final BigInteger D =
      over(BigInteger.valueOf(-121_665), BigInteger.valueOf(121_666));

  private Edwards() {}

  record Point(BigInteger x, BigInteger y) {
    Point plus(Point other) {
      BigInteger t = D.multiply(x).multiply(other.x).multiply(y).multiply(other.y);
      return new Point(
          over(x.multiply(other.y).add(y.multiply(other.x)), ONE.add(t)),
          over(y.multiply(other.y).add(x.multiply(other.x)), ONE.subtract(t)));
    }

    Point times(BigInteger scalar) {
      Point sum = new Point(ZERO, ONE);
      for (int bit = scalar.bitLength() - 1; bit >= 0; bit--) {
        sum = scalar.testBit(bit) ? sum.plus(sum).plus(this) : sum.plus(sum);
      }
      return sum;
    }

    byte[] encode() {
      return littleEndian(x.testBit(0) ? y.setBit(255) : y);
    }
  }

  static Point base() {
    return at(over(BigInteger.valueOf(4), BigInteger.valueOf(5))).orElseThrow();
  }

  static Point ofOrderEight() {
    return Stream.iterate(TWO, ONE::add)
        .flatMap(y -> at(y).stream())
        .map(point -> point.times(ORDER))
        .filter(point -> !point.times(BigInteger.valueOf(4)).y.equals(ONE))
        .findFirst()
        .orElseThrow();
  }

  /** Signs with a chosen R, and adds {@code extra} to S. */
  static byte[] sign(
      BigInteger secret, Point key, BigInteger nonce, Point r, byte[] message, BigInteger extra) {
    byte[] hash =
        Hash.SHA_512.digest(new Writer().raw(r.encode()).raw(key.encode()).raw(message).view());
    BigInteger k = new BigInteger(1, org.bouncycastle.util.Arrays.reverse(hash));
    BigInteger s = nonce.add(k.multiply(secret)).mod(ORDER).add(extra);
    return new Writer().raw(r.encode()).raw(littleEndian(s)).toArray();
  }

  private static Optional<Point> at(BigInteger y) {
    BigInteger square = over(y.pow(2).subtract(ONE), D.multiply(y.pow(2)).add(ONE));
    BigInteger root = square.modPow(P.add(BigInteger.valueOf(3)).shiftRight(3), P);
    return Stream.of(root, root.multiply(TWO.modPow(P.shiftRight(2), P)).mod(P))
        .filter(x -> x.modPow(TWO, P).equals(square))
        .map(x -> new Point(x.testBit(0) ? P.subtract(x) : x, y))
        .findFirst();
  }

  private static BigInteger over(BigInteger top, BigInteger bottom) {
    return top.multiply(bottom.modInverse(P)).mod(P);
  }

  private static byte[] littleEndian(BigInteger value) {
    return org.bouncycastle.util.Arrays.reverse(BigIntegers.asUnsignedByteArray(32, value));
  }
}
