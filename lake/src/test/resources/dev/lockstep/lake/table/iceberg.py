"""The table through PyIceberg."""

from types import SimpleNamespace

from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import write_file
from pyiceberg.partitioning import _to_partition_representation
from pyiceberg.table import WriteTask
from pyiceberg.typedef import Record
from sqlalchemy import create_engine
from sqlalchemy.pool import NullPool

os.makedirs(root, exist_ok=True)
catalog = SqlCatalog("default", uri=f"sqlite:///{root}/catalog.db", warehouse=f"file://{root}")
catalog.engine.dispose()
catalog.engine = create_engine(catalog.engine.url, poolclass=NullPool)


def table():
    return catalog.load_table("default.t")


def create(schema, **properties):
    catalog.create_namespace_if_not_exists("default")
    return catalog.create_table("default.t", schema, f"file://{folder}", properties=properties)


def read():
    return table().scan().to_arrow()


def files():
    return [task.file.file_path.removeprefix("file://") for task in table().scan().plan_files()]


def versions():
    return len(table().snapshots())


def append(rows):
    target = table() if catalog.table_exists("default.t") else create(rows.schema)
    target.append(rows.cast(target.schema().as_arrow()))


def partition_of(target, spec, row):
    """By PyIceberg's own transforms."""
    values = []
    for field in spec.fields:
        source = target.schema().find_field(field.source_id)
        value = row
        for name in target.schema().find_column_name(field.source_id).split("."):
            value = value and value[name]
        value = _to_partition_representation(source.field_type, value)
        values.append(field.transform.transform(source.field_type)(value))
    return values


def append_each(rows):
    """A file for each row. PyIceberg's own append needs a native module for most transforms."""
    target = table()
    spec, schema = target.spec(), target.schema()
    tasks = []
    for number, row in enumerate(rows):
        batches = pa.Table.from_pylist([row], schema.as_arrow()).to_batches()
        partition = Record(*partition_of(target, spec, row))
        key = SimpleNamespace(partition=partition, to_path=lambda: "theirs")
        tasks.append(WriteTask(uuid.uuid4(), number, schema, batches, partition_key=key))
    with target.transaction() as change, change.update_snapshot().fast_append() as snapshot:
        for file in write_file(target.io, target.metadata, iter(tasks)):
            file.spec_id = spec.spec_id
            snapshot.append_data_file(file)
