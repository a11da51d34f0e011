<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.writ.checks</groupId>
    <artifactId>writ-checks</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>writ-compatibility-tests</artifactId>
  <name>Writ compatibility tests</name>
  <description>Holds the build to the API and the stored formats of earlier releases.</description>

  <properties>
    <asm.version>9.9.1</asm.version>
    <japicmp.version>0.27.0</japicmp.version>
    <spring.version>7.1.0</spring.version>
    <spring-ai.version>2.0.2</spring-ai.version>
    <spring-boot.version>4.2.0</spring-boot.version>
    <spring-security.version>7.2.0</spring-security.version>
    <tomcat.version>11.0.27</tomcat.version>
  </properties>

  <dependencies>
    <!-- Every published module. The command line brings the adapters that it assembles. -->
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-langchain4j</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-otel</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-spring</artifactId>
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
      <artifactId>writ-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The Spring adapter's signatures name these, and leave them to its host. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>${spring-boot.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
      <version>${spring.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.ai</groupId>
      <artifactId>spring-ai-model</artifactId>
      <version>${spring-ai.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.security</groupId>
      <artifactId>spring-security-web</artifactId>
      <version>${spring-security.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>${tomcat.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>${japicmp.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>${asm.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
