"""delta_files.py TABLE: prints the data files that delta-rs finds in a table's latest version."""

import sys

from deltalake import DeltaTable

table = DeltaTable(sys.argv[1])
if "deletionVectors" in (table.protocol().reader_features or []):
    sys.exit("The table may have deletion vectors, so its files alone do not give its rows.")
print("\n".join(table.file_uris()))
