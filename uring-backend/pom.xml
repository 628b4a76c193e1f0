<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ringpoll</groupId>
    <artifactId>ringpoll-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>uring-backend</artifactId>
  <description>The hybrid backend, and an io_uring ring per processor with buffer policies</description>

  <dependencies>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>epoll-backend</artifactId>
    </dependency>
  </dependencies>
</project>
