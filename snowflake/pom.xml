<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lockstep</groupId>
    <artifactId>lockstep-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>lockstep-snowflake</artifactId>
  <description>Snowflake's JDBC driver, for the connector in lockstep-warehouse.</description>

  <properties>
    <lockstep.skipNotices>false</lockstep.skipNotices>
    <!-- The Servlet API's and the Common Annotations'. SOURCE-CODE.txt says where their source is. -->
    <lockstep.furtherLicences>|CDDL-1.0</lockstep.furtherLicences>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lockstep</groupId>
      <artifactId>lockstep-warehouse</artifactId>
    </dependency>
    <dependency>
      <groupId>net.snowflake</groupId>
      <artifactId>snowflake-jdbc</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.lockstep</groupId>
      <artifactId>lockstep-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- The driver's jar holds copies of other libraries, without their notices. Its thin edition
           depends on the same libraries, so their licences are checked and their notices gathered
           from there. No package holds these jars. -->
      <id>notices</id>
      <dependencies>
        <dependency>
          <groupId>net.snowflake</groupId>
          <artifactId>snowflake-jdbc-thin</artifactId>
          <version>${snowflake.version}</version>
          <scope>runtime</scope>
          <exclusions>
            <!-- Every jar of the AWS SDK has the same notice, and the add-on cloud brings it. -->
            <exclusion>
              <groupId>software.amazon.awssdk</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <!-- Gathers the jars that the launcher opens only for a run that uses Snowflake. -->
      <id>launcher</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <outputDirectory>${lockstep.lib}/snowflake</outputDirectory>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputDirectory>${lockstep.lib}/snowflake</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
