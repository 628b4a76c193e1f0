<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ringpoll</groupId>
    <artifactId>ringpoll-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>agent</artifactId>
  <description>A Java agent that puts ringpoll under the JDK's virtual threads and sockets</description>

  <properties>
    <!-- For the tests. With one processor, a thread that keeps it from the others shows at once. -->
    <agent.options>processors=1</agent.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>uring-backend</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <!-- An older JDK must be able to load the entry point, which then says that it needs a newer one. -->
            <id>launcher</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>11</release>
              <compileSourceRoots>
                <root>${project.basedir}/src/launcher/java</root>
              </compileSourceRoots>
              <compilerArgs combine.children="append">
                <arg>${lint.main}</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/ringpoll-agent.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>dev.ringpoll:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <!-- The JVM adds an agent's jar to the class path, where the application may have ringpoll too. -->
                <relocation>
                  <pattern>dev.ringpoll.</pattern>
                  <shadedPattern>dev.ringpoll.shaded.</shadedPattern>
                  <excludes>
                    <exclude>dev.ringpoll.agent.launcher.*</exclude>
                    <!-- The names of flight recorder events. -->
                    <exclude>dev.ringpoll.Handoff</exclude>
                    <exclude>dev.ringpoll.EmptyPool</exclude>
                    <exclude>dev.ringpoll.Overflow</exclude>
                  </excludes>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Premain-Class>dev.ringpoll.agent.launcher.Premain</Premain-Class>
                    <Can-Redefine-Classes>true</Can-Redefine-Classes>
                    <Automatic-Module-Name>ringpoll.agent</Automatic-Module-Name>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <!-- The tests of behaviour run twice. Here they show that they describe the JDK. -->
            <id>default-test</id>
            <configuration>
              <excludes>
                <exclude>**/installed/*</exclude>
              </excludes>
            </configuration>
          </execution>
          <execution>
            <id>with-agent</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${runtime.flags} -Dringpoll.slowTurnNanos=1000000000 "-javaagent:${project.build.directory}/ringpoll-agent.jar=${agent.options}"</argLine>
              <classesDirectory>${project.build.directory}/ringpoll-agent.jar</classesDirectory>
              <includes>
                <include>**/behaviour/*Test</include>
                <include>**/installed/*Test</include>
              </includes>
              <reportNameSuffix>agent</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
