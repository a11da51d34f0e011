<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.writ.checks</groupId>
    <artifactId>writ-checks</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>writ-manual-tests</artifactId>
  <name>Writ manual tests</name>
  <description>Checks every example, link and name in the manual against the code.</description>

  <properties>
    <langchain4j.version>1.24.0</langchain4j.version>
    <opentelemetry.version>1.68.0</opentelemetry.version>
    <spring-ai.version>2.0.2</spring-ai.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- The frameworks ask for an earlier Jackson than the core needs. -->
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>${jackson.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-sigstore</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-temporal</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-otel</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-langchain4j</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-spring</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-open-ai</artifactId>
      <version>${langchain4j.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.ai</groupId>
      <artifactId>spring-ai-client-chat</artifactId>
      <version>${spring-ai.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk</artifactId>
      <version>${opentelemetry.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
