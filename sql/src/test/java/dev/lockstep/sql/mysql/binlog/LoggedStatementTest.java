package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LoggedStatementTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          BEGIN                                                       | HARMLESS
          ROLLBACK TO `a`                                             | HARMLESS
          XA END X'61',X'',1                                          | HARMLESS
          XA COMMIT X'61',X'',1                                       | XA_END
          DROP /*!40005 TEMPORARY */ TABLE IF EXISTS `t`              | HARMLESS
          CREATE OR REPLACE USER a                                    | HARMLESS
          INSERT INTO mysql.rds_heartbeat2(id, value) values (1, 2)   | HARMLESS
          /* begin */ TRUNCATE t                                      | DDL
          /*!40000 ALTER TABLE t DISABLE KEYS */                      | DDL
          CREATE DEFINER=`a`@`%` TRIGGER b AFTER INSERT ON t          | HARMLESS
          ANALYZE DELETE FROM t                                       | WRITE
          DROP TABLE user                                             | DDL
          CREATE TABLE t (a int) PARTITION BY RANGE (a) (PARTITION p VALUES LESS THAN (1)) | DDL
          CREATE TABLE t SELECT restock()                             | WRITE
          /* begin */ UPDATE t SET a = 1 /* */ commit                 | WRITE
          SELECT `shop`.`restock`()                                   | WRITE
          SET STATEMENT lock_wait_timeout = 1 FOR TRUNCATE t          | WRITE
          """)
  void firstWordsTellTheKind(String statement, LoggedStatement.Kind kind) {
    assertThat(LoggedStatement.of("shop", statement).kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shop  | TRUNCATE Items             | items | true
          other | TRUNCATE `shop`.`items`    | items | true
          shop  | TRUNCATE /*!50000items*/   | items | true
          shop  | TRUNCATE `a``b`            | a`b   | true
          shop  | TRUNCATE Größen            | größen | true
          other | TRUNCATE items             | items | false
          shop  | DROP TABLE old_items, items2 | items | false
          shop  | TRUNCATE items             | größen | false
          """)
  void ddlNamesATable(String schema, String statement, String table, boolean named) {
    String bytes = new String(statement.getBytes(UTF_8), ISO_8859_1);

    assertThat(LoggedStatement.of(schema, bytes).mayName(new TableName("shop", table)))
        .isEqualTo(named);
  }
}
