"""iceberg_export.py FOLDER FILE: copies the rows that PyIceberg reads to a Parquet file."""

import sys

import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog

folder, file = sys.argv[1:]
catalog = SqlCatalog("default", uri=f"sqlite:///{folder}/catalog.db")
batches = catalog.load_table("default.movements").scan().to_arrow_batch_reader()
with pyarrow.parquet.ParquetWriter(
    file, batches.schema, compression="none", use_dictionary=False, write_statistics=False
) as writer:
    for batch in batches:
        writer.write_batch(batch)
