package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.agreement.ECDHBasicAgreement;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.generators.ECKeyPairGenerator;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECKeyGenerationParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.util.BigIntegers;

/** An ephemeral key pair on a NIST curve. Public values are uncompressed points. */
final class EcdhShare implements KeyShare {
  private final String curve;
  private final AsymmetricCipherKeyPair pair;

  EcdhShare(String curve) {
    ECKeyPairGenerator generator = new ECKeyPairGenerator();
    generator.init(new ECKeyGenerationParameters(domain(curve), Secret.random()));
    this.curve = curve;
    this.pair = generator.generateKeyPair();
  }

  /** Reads a point, and checks that it lies on the curve. */
  static ECPublicKeyParameters point(String curve, byte[] encoded) {
    if (encoded.length == 0 || encoded[0] != 4) {
      throw Reader.malformed("a " + curve + " point is not in uncompressed form");
    }
    try {
      ECDomainParameters domain = domain(curve);
      return new ECPublicKeyParameters(domain.getCurve().decodePoint(encoded), domain);
    } catch (IllegalArgumentException e) {
      throw Reader.malformed("a point is not on " + curve);
    }
  }

  @Override
  public byte[] publicValue() {
    return ((ECPublicKeyParameters) pair.getPublic()).getQ().getEncoded(false);
  }

  @Override
  public Secret agree(byte[] peerValue) {
    ECDHBasicAgreement agreement = new ECDHBasicAgreement();
    agreement.init(pair.getPrivate());
    return new Secret(
        BigIntegers.asUnsignedByteArray(
            agreement.getFieldSize(), agreement.calculateAgreement(point(curve, peerValue))));
  }

  @Override
  public void close() {
    ((ECPrivateKeyParameters) pair.getPrivate()).destroy();
  }

  private static ECDomainParameters domain(String curve) {
    return new ECDomainParameters(CustomNamedCurves.getByName(curve));
  }
}
