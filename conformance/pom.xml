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
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <version>6.1.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Writes the tests' class path to target/class-path, for .ci/kernels to copy into a guest. -->
      <id>class-path</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.11.0</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/class-path</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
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
