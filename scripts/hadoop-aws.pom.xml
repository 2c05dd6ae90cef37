<!-- What Spark needs for s3a: these modules of the AWS SDK do the work of its 600 MB bundle. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tarn</groupId>
  <artifactId>hadoop-aws-jars</artifactId>
  <version>1</version>
  <properties>
    <!-- PySpark's Hadoop, and the SDK that it was built with. -->
    <hadoop>3.4.2</hadoop>
    <sdk>2.29.52</sdk>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-aws</artifactId><version>${hadoop}</version>
      <exclusions>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>bundle</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>s3-transfer-manager</artifactId><version>${sdk}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>kms</artifactId><version>${sdk}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>sts</artifactId><version>${sdk}</version>
    </dependency>
  </dependencies>
</project>
