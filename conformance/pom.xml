<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ringpoll</groupId>
    <artifactId>ringpoll-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>conformance</artifactId>
  <description>Tests that every backend and buffer policy must pass</description>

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
  </dependencies>

  <profiles>
    <profile>
      <!-- Also compares the bindings with those that a jextract on the PATH generates. -->
      <id>jextract</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <ringpoll.jextract>true</ringpoll.jextract>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
