<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.writ.checks</groupId>
    <artifactId>writ-checks</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>writ-faults</artifactId>
  <name>Writ fault campaign</name>
  <description>Kills, failing disks, fuzzing, oversized inputs and a search for leaks.</description>

  <properties>
    <jazzer.version>0.30.0</jazzer.version>
    <jqwik.version>1.9.3</jqwik.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- jqwik would bring an older platform than Jupiter's. -->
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
      <artifactId>writ-runtime-duckdb</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-runtime-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-http</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-local</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-models</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-postgres</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-documents</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-cli</artifactId>
      <scope>test</scope>
      <exclusions>
        <!-- The search for leaks reads the log. -->
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-nop</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>${hikari.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>${jazzer.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>${jqwik.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
