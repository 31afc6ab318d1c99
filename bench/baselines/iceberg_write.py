"""iceberg_write.py create|upsert FOLDER FILE: writes a Parquet file's rows with PyIceberg."""

import sys

import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog

action, folder, file = sys.argv[1:]
catalog = SqlCatalog("default", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
rows = pyarrow.parquet.read_table(file)
if action == "create":
    catalog.create_namespace("default")
    catalog.create_table("default.movements", rows.schema).append(rows)
else:
    catalog.load_table("default.movements").upsert(rows, join_cols=["id"])
