"""The folder through DuckDB's glob and through Arrow's dataset. Partition values stay text."""

import duckdb


def duck():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def files():
    return sorted(glob.glob(f"{folder}/**/*.parquet", recursive=True, include_hidden=True))


def read():
    parts = os.path.relpath(files()[0], folder).split("/")
    columns = [(unquote(part.split("=")[0]), pa.string()) for part in parts if "=" in part]
    partitioning = ds.partitioning(pa.schema(columns), flavor="hive") if columns else None
    paths = ds.dataset(folder, exclude_invalid_files=True).files
    by_arrow = ds.dataset(paths, partitioning=partitioning, partition_base_dir=folder).to_table()
    with duck() as db:
        by_glob = db.sql(
            f"from read_parquet('{folder}/**/*.parquet', hive_types_autocast = false)"
        ).to_arrow_table()
    return agreed(by_arrow, by_glob.select(by_arrow.column_names))


def write(name, rows, **options):
    os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
    pq.write_table(rows, f"{folder}/{name}", **options)


def append(rows):
    write(f"{uuid.uuid4()}.parquet", rows)
