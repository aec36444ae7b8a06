package io.graphene.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.security.Provider;
import java.security.Security;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.graphene");
  private static final DescribedPredicate<JavaClass> CORE =
      resideInAnyPackage("io.graphene", "io.graphene.internal..");

  @Test
  void modulesDependOnlyAlongTheirArrows() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("core")
        .definedBy(CORE)
        .layer("client")
        .definedBy("io.graphene.client..", "io.graphene.netty..")
        .layer("instance")
        .definedBy("io.graphene.instance..")
        .layer("cks")
        .definedBy("io.graphene.cks..")
        .layer("cfe")
        .definedBy("io.graphene.cfe..")
        .layer("cli")
        .definedBy("io.graphene.cli..")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .whereLayer("client")
        .mayOnlyAccessLayers("core")
        .whereLayer("instance")
        .mayOnlyAccessLayers("core", "client")
        .whereLayer("cks")
        .mayOnlyAccessLayers("core", "client", "instance")
        .whereLayer("cfe")
        .mayOnlyAccessLayers("core")
        .check(PRODUCT);
  }

  @Test
  void inCoreOnlyTheNettyPackageKnowsChannels() {
    noClasses()
        .that(CORE.and(not(resideInAPackage("io.graphene.internal.netty.."))))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.netty.channel..", "io.netty.bootstrap..")
        .check(PRODUCT);
  }

  @Test
  void theFrontEndTouchesNoKeysOrSessions() {
    noClasses()
        .that()
        .resideInAPackage("io.graphene.cfe..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..crypto..", "..handshake..", "..session..", "..trust..")
        .check(PRODUCT);
  }

  @Test
  void theLibrariesNeedNoParserMetricsOrDatabase() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.graphene.cli..", "io.graphene.cks..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("picocli..", "io.micrometer..", "java.sql..", "org.slf4j.simple..")
        .check(PRODUCT);
  }

  @Test
  void noProviderIsRegisteredWithTheJvm() {
    noClasses()
        .should()
        .callMethod(Security.class, "addProvider", Provider.class)
        .orShould()
        .callMethod(Security.class, "insertProviderAt", Provider.class, int.class)
        .check(PRODUCT);
  }
}
