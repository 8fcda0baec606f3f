"""Rewrites fixtures/ with PyIceberg: python make_fixtures.py

The tables record their location as file:/warehouse, so each is also a table that was moved.
PyIceberg has no call that writes delete files, so those are put together from its own manifest writers.
"""

import datetime as dt
import shutil
import uuid
import zlib
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.avro.codecs import KNOWN_CODECS
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO, schema_to_pyarrow
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestWriterV2,
    write_manifest_list,
)
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
from pyiceberg.transforms import DayTransform, IdentityTransform
from pyiceberg.typedef import Record
from pyiceberg.types import (
    DecimalType,
    DoubleType,
    FixedType,
    FloatType,
    IntegerType,
    ListType,
    LongType,
    MapType,
    NestedField,
    StringType,
    StructType,
    TimestamptzType,
    TimeType,
    UUIDType,
)

RECORDED = "file:/warehouse"
FOLDER = Path(__file__).parent / "fixtures"


def real(location):
    path = Path(location.replace(RECORDED, str(FOLDER)))
    path.parent.mkdir(parents=True, exist_ok=True)
    return str(path)


class MovedIO(PyArrowFileIO):
    def new_input(self, location):
        file = super().new_input(real(location))
        file._location = location
        return file

    new_output = new_input


class Snappy:
    """Avro's Snappy from pyarrow, which spares the script another package."""

    @staticmethod
    def compress(data):
        block = pa.compress(data, "snappy", asbytes=True) + zlib.crc32(data).to_bytes(4, "big")
        return block, len(block)


class DeleteManifestWriter(ManifestWriterV2):
    def content(self):
        return ManifestContent.DELETES

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


def schema(**types):
    return Schema(*[NestedField(i + 1, name, kind, required=False) for i, (name, kind) in enumerate(types.items())])


def append(table, rows):
    table.append(pa.Table.from_pylist(rows, schema=table.schema().as_arrow()))


def put(table, name, rows, fields, **options):
    location = f"{table.location()}/data/{name}.parquet"
    pq.write_table(pa.Table.from_pylist(rows, schema=fields), real(location), store_schema=False, **options)
    return location


def commit(table, snapshot_id, files, codec="deflate"):
    """Adds files in one snapshot. Each is (name, content, spec id, partition, rows, schema, equality ids)."""
    parent, sequence = table.current_snapshot(), table.metadata.last_sequence_number + 1
    manifests = list(parent.manifests(table.io)) if parent else []
    for name, content, spec, partition, rows, fields, ids in files:
        location = put(table, name, rows, schema_to_pyarrow(fields), row_group_size=10)
        file = DataFile.from_args(
            content=content,
            file_path=location,
            file_format=FileFormat.PARQUET,
            partition=Record(*partition),
            record_count=len(rows),
            file_size_in_bytes=Path(real(location)).stat().st_size,
            equality_ids=ids,
        )
        kind = ManifestWriterV2 if content == DataFileContent.DATA else DeleteManifestWriter
        output = table.io.new_output(f"{table.location()}/metadata/{name}.avro")
        with kind(table.specs()[spec], table.schema(), output, snapshot_id, codec) as writer:
            writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, snapshot_id=snapshot_id, data_file=file))
        manifests.append(writer.to_manifest_file())
    listed, parent_id = f"{table.location()}/metadata/snap-{snapshot_id}.avro", parent and parent.snapshot_id
    with write_manifest_list(2, table.io.new_output(listed), snapshot_id, parent_id, sequence, codec) as writer:
        writer.add_manifests(manifests)
    snapshot = Snapshot(
        snapshot_id=snapshot_id,
        parent_snapshot_id=parent_id,
        sequence_number=sequence,
        manifest_list=listed,
        summary=Summary(Operation.OVERWRITE),
        schema_id=table.schema().schema_id,
    )
    main = SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=snapshot_id)
    catalog.commit_table(table, (), (AddSnapshotUpdate(snapshot=snapshot), main))
    table.refresh()


def evolved():
    point = StructType(NestedField(10, "x", IntegerType()), NestedField(11, "y", IntegerType()))
    table = create(
        "evolved",
        schema(
            id=IntegerType(),
            old=StringType(),
            again=StringType(),
            ratio=FloatType(),
            price=DecimalType(5, 2),
            region=StringType(),
            points=ListType(12, point, element_required=True),
            named=MapType(13, StringType(), 14, StructType(NestedField(15, "a", IntegerType())), value_required=False),
        ),
    )
    first = dict(old="kept", again="gone", ratio=0.5, price=Decimal("-1.25"), region="eu", named=[("k", {"a": 1})])
    append(table, [dict(id=1, points=[{"x": 1, "y": 2}], **first)])
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "first").commit()
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "side").commit()
    with table.update_schema() as update:
        update.rename_column("old", "renamed").delete_column("again").rename_column("points.element.x", "east")
        update.rename_column("named.value.a", "b")
        update.update_column("id", LongType()).update_column("ratio", DoubleType())
        update.update_column("price", DecimalType(20, 2))
    with table.update_schema() as update:
        update.add_column("again", StringType()).add_column("level", IntegerType(), default_value=7)
    with table.update_spec() as update:
        update.add_identity("region")
    later = dict(renamed="new", again="back", ratio=2.5, price=Decimal("300.00"), level=1)
    append(table, [dict(id=2**53 + 1, region="us", **later), dict(id=5_000_000_000, region="a/b:c", **later)])


def imported():
    """Version 1, from files without field ids, one for each day."""
    spec = PartitionSpec(PartitionField(2, 1000, DayTransform(), "ts_day"))
    table = create("imported", schema(n=LongType(), ts=TimestamptzType()), spec, {"format-version": "1"})
    fields = pa.schema([("n", pa.int64()), ("ts", pa.timestamp("us", "UTC"))])
    days = [["1969-12-25 08:00"], ["2024-01-01 12:00"], ["2024-01-02 09:00", "2024-01-02 11:00"], ["2024-01-03 00:00"]]
    for n, times in enumerate(days):
        rows = [dict(n=n, ts=dt.datetime.fromisoformat(f"{time}+00:00")) for time in times]
        table.add_files([put(table, f"day-{n}", rows, fields)])
    with table.update_schema() as update:
        update.rename_column("n", "number")


def deletes():
    columns = schema(id=LongType(), region=StringType(), tag=StringType())
    positions = Schema(
        NestedField(2147483546, "file_path", StringType(), required=True),
        NestedField(2147483545, "pos", LongType(), required=True),
    )
    table = create("deletes", columns)
    with table.update_spec() as update:
        update.add_identity("region")

    def data(name, region, ids):
        rows = [dict(id=i, region=region, tag=None if i % 50 == 7 else f"t{i}") for i in ids]
        return name, DataFileContent.DATA, 1, [region], rows, columns, None

    def by_position(name, region, *pairs):
        rows = [dict(file_path=f"{table.location()}/data/{file}.parquet", pos=pos) for file, pos in pairs]
        return name, DataFileContent.POSITION_DELETES, 1, [region], rows, positions, None

    def by_key(name, partition, column, *values):
        key = columns.select(column)
        rows = [{column: value} for value in values]
        return name, DataFileContent.EQUALITY_DELETES, len(partition), partition, rows, key, [key.fields[0].field_id]

    same_commit = [by_position("own", "eu", ("eu", 0), ("eu", 25)), by_key("own-key", ["eu"], "id", 1)]
    commit(table, 5184430069070270604, [data("eu", "eu", range(30)), data("us", "us", range(50, 60)), *same_commit])
    commit(table, 2, [by_key("one-partition", ["eu"], "id", 2, 52)], "zstandard")
    commit(table, 3, [by_key("everywhere", [], "tag", None, "t3", "t53"), data("later", "eu", [3, 107])], "snappy")
    with table.update_schema() as update:
        update.delete_column("tag")


def unusual():
    """Types that Spark lacks, and a column that only the partitions hold."""
    columns = schema(key=UUIDType(), clock=TimeType(), code=FixedType(2), source=StringType())
    table = create("unusual", columns, PartitionSpec(PartitionField(4, 1000, IdentityTransform(), "source")))
    stored = schema(key=FixedType(16), clock=TimeType(), code=FixedType(2))
    row = dict(key=uuid.UUID("f79c3e09-677c-4bbd-a479-3f349cb785e7").bytes, clock=dt.time(1, 2, 3), code=b"ab")
    commit(table, 1, [("only", DataFileContent.DATA, 0, ["hive"], [row], stored, None)])
    with table.update_spec() as update:
        update.remove_field("source")


def create(name, columns, spec=PartitionSpec(), properties={}):
    return catalog.create_table(f"db.{name}", columns, f"{RECORDED}/{name}", spec, properties=properties)


KNOWN_CODECS["snappy"] = Snappy
shutil.rmtree(FOLDER, ignore_errors=True)
catalog = SqlCatalog("fixtures", uri="sqlite://", warehouse=RECORDED, **{"py-io-impl": "__main__.MovedIO"})
catalog.create_namespace("db")
for make in (evolved, imported, deletes, unusual):
    make()
    for superseded in sorted((FOLDER / make.__name__ / "metadata").glob("*.metadata.json"))[:-1]:
        superseded.unlink()
