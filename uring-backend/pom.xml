<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ringpoll</groupId>
    <artifactId>ringpoll-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>uring-backend</artifactId>
  <description>One io_uring ring per processor, with buffer policies</description>

  <dependencies>
    <dependency>
      <groupId>dev.ringpoll</groupId>
      <artifactId>core</artifactId>
    </dependency>
  </dependencies>
</project>
