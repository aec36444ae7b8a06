<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphene</groupId>
    <artifactId>graphene-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>graphene-client</artifactId>
  <description>GrapheneClient, and the key directory that follows the central key server.</description>

  <dependencies>
    <dependency>
      <groupId>io.graphene</groupId>
      <artifactId>graphene-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.3.1</version>
    </dependency>
    <dependency>
      <groupId>io.graphene</groupId>
      <artifactId>graphene-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
