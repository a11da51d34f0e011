<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.writ.samples</groupId>
    <artifactId>writ-samples</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>writ-benchmarks</artifactId>
  <name>Writ benchmarks</name>
  <description>Measures speed and size, beside DBOS Transact where the two do the same work.</description>

  <properties>
    <dbos.version>1.1.0-m6</dbos.version>
    <bench.rows/>
    <bench.scale>1</bench.scale>
    <bench.peer>true</bench.peer>
    <bench.connections>32</bench.connections>
    <bench.keep/>
    <bench.jvm/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-runtime-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-runtime-duckdb</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-retrieval</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.writ</groupId>
      <artifactId>writ-server</artifactId>
    </dependency>
    <dependency>
      <!-- So that writ.jar is built first. -->
      <groupId>dev.writ</groupId>
      <artifactId>writ-cli</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>${hikari.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.dbos</groupId>
      <artifactId>transact</artifactId>
      <version>${dbos.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>bench</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-Dbench.rows=${bench.rows}</argument>
                    <argument>-Dbench.scale=${bench.scale}</argument>
                    <argument>-Dbench.peer=${bench.peer}</argument>
                    <argument>-Dbench.connections=${bench.connections}</argument>
                    <argument>-Dbench.keep=${bench.keep}</argument>
                    <argument>-Dbench.jvm=${bench.jvm}</argument>
                    <argument>-Djava.io.tmpdir=${java.io.tmpdir}</argument>
                    <argument>-Dbench.jar=${project.basedir}/../../adapters/cli/target/writ.jar</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>dev.writ.samples.benchmarks.Benchmarks</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
