package io.graphene.benchmarks.harness;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * A throwaway P-256 authority for the TLS peers, with a server's and a client's certificate. Both
 * are good for a day, for {@code localhost} and {@code 127.0.0.1}.
 */
public record Pki(X509Certificate authority, Holder server, Holder client) {
  /** The system property that names a folder of keys, for TLS peers in two processes. */
  public static final String FOLDER = "graphene.pki";

  private static final String AUTHORITY = "authority";

  /** A certificate and its key. */
  public record Holder(X509Certificate certificate, PrivateKey key) {}

  /** Makes new keys and certificates. */
  public static Pki generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair root = generator.generateKeyPair();
      return new Pki(
          issue(AUTHORITY, root, root).certificate(),
          issue("server", generator.generateKeyPair(), root),
          issue("client", generator.generateKeyPair(), root));
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes ca.crt, server.crt, server.key, client.crt and client.key, as PEM, into a folder. */
  public void writeTo(Path folder) throws IOException, GeneralSecurityException {
    write(folder.resolve("ca.crt"), "CERTIFICATE", authority.getEncoded());
    write(folder.resolve("server.crt"), "CERTIFICATE", server.certificate().getEncoded());
    write(folder.resolve("server.key"), "PRIVATE KEY", server.key().getEncoded());
    write(folder.resolve("client.crt"), "CERTIFICATE", client.certificate().getEncoded());
    write(folder.resolve("client.key"), "PRIVATE KEY", client.key().getEncoded());
  }

  /** Reads what {@link #writeTo} wrote, in another process. */
  public static Pki read(Path folder) {
    try {
      return new Pki(
          certificate(folder.resolve("ca.crt")),
          holder(folder, "server"),
          holder(folder, "client"));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Holder holder(Path folder, String name)
      throws GeneralSecurityException, IOException {
    try (PemReader key = new PemReader(Files.newBufferedReader(folder.resolve(name + ".key")))) {
      return new Holder(
          certificate(folder.resolve(name + ".crt")),
          KeyFactory.getInstance("EC")
              .generatePrivate(new PKCS8EncodedKeySpec(key.readPemObject().getContent())));
    }
  }

  private static X509Certificate certificate(Path file)
      throws GeneralSecurityException, IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
    }
  }

  private static Holder issue(String name, KeyPair keys, KeyPair root)
      throws GeneralSecurityException, IOException, OperatorCreationException {
    Instant now = Instant.now();
    X509v3CertificateBuilder builder =
        new JcaX509v3CertificateBuilder(
            new X500Name("CN=" + AUTHORITY),
            new BigInteger(63, new SecureRandom()),
            Date.from(now.minusSeconds(60)),
            Date.from(now.plus(Duration.ofDays(1))),
            new X500Name("CN=" + name),
            keys.getPublic());
    if (name.equals(AUTHORITY)) {
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
    } else {
      GeneralName[] hosts = {
        new GeneralName(GeneralName.dNSName, "localhost"),
        new GeneralName(GeneralName.iPAddress, "127.0.0.1")
      };
      builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(hosts));
    }
    var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(root.getPrivate());
    return new Holder(
        new JcaX509CertificateConverter().getCertificate(builder.build(signer)), keys.getPrivate());
  }

  private static void write(Path file, String type, byte[] der) throws IOException {
    try (PemWriter writer = new PemWriter(Files.newBufferedWriter(file))) {
      writer.writeObject(new PemObject(type, der));
    }
  }
}
