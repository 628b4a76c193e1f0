<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>echo</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <ringpoll.version>0.1.0-SNAPSHOT</ringpoll.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>uring-backend</artifactId>
      <version>${ringpoll.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>epoll-backend</artifactId>
      <version>${ringpoll.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.0</version>
      </plugin>
      <plugin>
        <!-- Puts the libraries in target/lib, for the class path or the module path. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
