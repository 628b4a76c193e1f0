<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ringpoll</groupId>
    <artifactId>ringpoll-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stress</artifactId>
  <description>jcstress tests of the races in the library's own classes</description>

  <properties>
    <jcstress.version>0.16</jcstress.version>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>epoll-backend</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>uring-backend</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>agent</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
