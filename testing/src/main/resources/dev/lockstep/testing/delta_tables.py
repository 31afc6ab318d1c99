"""Does one `operation` on the table in `folder` with delta-rs. `rows` is a Parquet file."""

import json

import pyarrow
import pyarrow.parquet
from deltalake import DeltaTable, write_deltalake

KEY = "lockstep.key"


def read():
    table = DeltaTable(folder)
    pyarrow.parquet.write_table(table.to_pyarrow_table(), rows)
    print(table.metadata().configuration.get(KEY, "[]"))


def create():
    given = given_rows(required)
    properties = {KEY: json.dumps(key)} if key else {}
    # delta-rs writes a decimal's bounds as doubles, and cannot open a table where they overflow.
    if any(pyarrow.types.is_decimal(type) and type.precision > 15 for type in given.schema.types):
        properties["delta.dataSkippingNumIndexedCols"] = "0"
    table = DeltaTable.create(
        folder, given.schema, configuration=properties, raise_if_key_not_exists=False
    )
    if given.num_rows:
        write_deltalake(table, given, mode="append")


def append():
    table = DeltaTable(folder)
    write_deltalake(table, given_rows(required_in(table)), mode="append")


def overwrite():
    table = DeltaTable(folder)
    given = given_rows(required_in(table))
    write_deltalake(table, given, mode="overwrite", schema_mode="overwrite")


def state_version():
    print(DeltaTable(folder).transaction_version("lockstep") or 0)


def required_in(table):
    return [field.name for field in table.schema().fields if not field.nullable]


def given_rows(required):
    given = pyarrow.parquet.ParquetFile(rows).read()
    fields = [field.with_nullable(field.name not in required) for field in given.schema]
    return given.cast(pyarrow.schema(fields))


globals()[operation]()
