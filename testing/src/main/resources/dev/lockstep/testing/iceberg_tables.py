"""Does one `operation` on the table `name` at `location` with PyIceberg. `rows` is a Parquet file.

The catalog is in `folder`. If the location is in an object store, that folder is its copy, and
`storage` has Lockstep's settings.
"""

import contextlib
import json
import sys
import types

import pyarrow
import pyarrow.compute
import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO, schema_to_pyarrow
from pyiceberg.transforms import IdentityTransform

STATE = "lockstep.state"
identifier = ("default", name)


def read(catalog):
    table = catalog.load_table(identifier)
    pyarrow.parquet.write_table(table.scan().to_arrow(), rows)
    schema = table.schema()
    identifying = schema.identifier_field_ids
    key = [field.field_id for field in schema.fields if field.field_id in identifying]
    order = [field.source_id for field in table.sort_order().fields]
    key = order if sorted(order) == sorted(key) else key
    print(json.dumps([schema.find_column_name(field) for field in key]))


def create(catalog):
    given = given_rows()
    catalog.create_namespace_if_not_exists("default")
    schema = with_required(given.schema, required)
    with catalog.create_table_transaction(identifier, schema) as change:
        with change.update_schema() as update:
            update.set_identifier_fields(*key)
            for column, value in defaults.items():
                update.set_default_value(column, value)
        if key != [column for column in given.column_names if column in key]:
            with change.update_sort_order() as order:
                for column in key:
                    order.asc(column, IdentityTransform())
        add(change, given)


def append(catalog):
    with catalog.load_table(identifier).transaction() as change:
        add(change, given_rows())


def overwrite(catalog):
    given = given_rows()
    table = catalog.load_table(identifier)
    with table.transaction() as change:
        if table.current_snapshot():
            change.delete("true")
        evolve(change, given.schema)
        add(change, given)


def drop(catalog):
    catalog.drop_table(identifier)


def read_state(catalog):
    print(catalog.load_table(identifier).properties.get(STATE, ""), end="")


def write_state(catalog):
    with catalog.load_table(identifier).transaction() as change:
        change.set_properties({STATE: state})


def given_rows():
    return pyarrow.parquet.ParquetFile(rows).read()


def with_required(schema, required):
    return pyarrow.schema(field.with_nullable(field.name not in required) for field in schema)


def arrow_schema(change):
    return schema_to_pyarrow(change.table_metadata.schema(), include_field_ids=False)


def evolve(change, wanted):
    """Promotes a column where Iceberg allows it; otherwise a new column takes its name."""
    present = arrow_schema(change)
    gone = [
        field.name
        for field in present
        if field.name not in wanted.names or not promotes(field.type, wanted.field(field.name).type)
    ]
    with change.update_schema() as update:
        for column in gone:
            update.delete_column(column)
    required = [field.name for field in present if not field.nullable and field.name not in gone]
    with change.update_schema() as update:
        update.union_by_name(with_required(wanted, required))


def promotes(old, new):
    if pyarrow.types.is_decimal(old) and pyarrow.types.is_decimal(new):
        return old.scale == new.scale and old.precision <= new.precision
    names = [str(type).replace("large_", "") for type in (old, new)]
    return names[0] == names[1] or names in (["int32", "int64"], ["float", "double"])


def add(change, given):
    schema = arrow_schema(change)
    for column in filter(lambda column: is_beyond_python(given[column]), given.column_names):
        change.set_properties({"write.metadata.metrics.column." + column: "counts"})
    if given.num_rows:
        change.append(given.select(schema.names).cast(schema))


def is_beyond_python(values):
    """PyIceberg takes a column's bounds as Python values, which end with the year 9999."""
    try:
        if pyarrow.types.is_temporal(values.type):
            pyarrow.compute.min_max(values).as_py()
        return False
    except OverflowError:
        return True


class CopiedFiles(PyArrowFileIO):
    """For Azure, since PyIceberg takes all of `container@account…` for the container's name."""

    @staticmethod
    def parse_location(file, properties=None):
        if not file.startswith(location + "/"):
            raise ValueError(f"{file} is outside {location}")
        return "file", "", folder + file.removeprefix(location)


def properties():
    if location.startswith("abfss:"):
        sys.modules["copied"] = types.SimpleNamespace(Files=CopiedFiles)
        return {"warehouse": location, "py-io-impl": "copied.Files"}
    reaching = {setting.replace("_", "-"): value for setting, value in storage.items()}
    return {"warehouse": location if storage else f"file://{location}", **reaching}


with contextlib.closing(
    SqlCatalog("default", uri=f"sqlite:///{folder}/catalog.db", **properties())
) as opened:
    globals()[operation](opened)
