"""Writes samples/: small files of one column `x` that between them have every type, encoding, codec and index."""
import datetime
import decimal
import itertools
import pathlib

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 48
INTEGERS = ["PLAIN", "DICTIONARY", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"]
FRACTIONS = ["PLAIN", "DICTIONARY", "BYTE_STREAM_SPLIT"]
TEXTS = ["PLAIN", "DICTIONARY", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
FIXED = ["PLAIN", "DICTIONARY", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"]
POINT = pa.struct([("a", pa.int64()), ("b", pa.list_(pa.string()))])

COLUMNS = {
    "boolean": (pa.bool_(), lambda i: i % 3 == 0, ["PLAIN", "RLE"]),
    "int32": (pa.int32(), lambda i: i // 2 * 1001, INTEGERS),
    "int64": (pa.int64(), lambda i: (i - 20) << 55, INTEGERS),
    "uint64": (pa.uint64(), lambda i: i << 58, ["PLAIN"]),
    "int8": (pa.int8(), lambda i: i - 20, ["PLAIN"]),
    "half": (pa.float16(), lambda i: i / 4, ["PLAIN"]),
    "double": (pa.float64(), lambda i: i / 3, FRACTIONS),
    "string": (pa.string(), lambda i: f"city é {i // 2:02}", TEXTS),
    "decimal": (pa.decimal128(30, 4), lambda i: decimal.Decimal(i**9), FIXED),
    "uuid": (pa.uuid(), lambda i: bytes([i] * 16), ["PLAIN"]),
    "date": (pa.date32(), lambda i: datetime.date(1500 + 12 * i, 3, 1), ["PLAIN"]),
    "time": (pa.time32("ms"), lambda i: 1000 * i, ["PLAIN"]),
    "millis": (pa.timestamp("ms", "UTC"), lambda i: i << 36, ["PLAIN"]),
    "int96": (pa.timestamp("ns"), lambda i: i << 56, ["PLAIN", "DICTIONARY"]),
    "list": (pa.list_(pa.list_(pa.int32())), lambda i: [[i, None], [], None][: i % 4], ["PLAIN", "DICTIONARY"]),
    "map": (pa.map_(pa.string(), pa.int32()), lambda i: [("k", i), ("l", None)][: i % 3], ["DICTIONARY"]),
    "struct": (POINT, lambda i: {"a": i, "b": ["v"] * (i % 3)}, ["PLAIN", "DICTIONARY"]),
}


def write(column, encoding, version, codec="none", required=False, checksum=False):
    kind, value, _ = COLUMNS[column]
    values = [None if i % 7 == 3 and not required else value(i) for i in range(ROWS)]
    schema = pa.schema([pa.field("x", kind, nullable=not required)])
    name = "-".join([column, encoding.lower(), codec] + ["required"] * required + ["checksum"] * checksum)
    has_bloom = encoding == "DICTIONARY" and column in ("int32", "int64", "double", "string", "decimal")
    pq.write_table(
        pa.table([pa.array(values, kind)], schema=schema),
        pathlib.Path(__file__).parent / "samples" / f"{name}-v{version[0]}.parquet",
        compression=codec,
        use_dictionary=encoding == "DICTIONARY",
        column_encoding=None if encoding in ("DICTIONARY", "PLAIN") else encoding,
        data_page_version=version,
        max_rows_per_page=16 if codec == "none" else ROWS,
        use_deprecated_int96_timestamps=column == "int96",
        bloom_filter_options={"x": {"ndv": 24, "fpp": 0.1}} if has_bloom else None,
        write_page_index=True,
        write_page_checksum=checksum,
        store_schema=False,
    )


versions = itertools.cycle(["1.0", "2.0"])
for column, (_, _, encodings) in COLUMNS.items():
    for encoding in encodings:
        write(column, encoding, next(versions))
for codec in ["snappy", "zstd", "gzip", "brotli", "lz4"]:
    write("string", "PLAIN", next(versions), codec)
write("int32", "DICTIONARY", "1.0", required=True)
write("string", "DICTIONARY", "1.0", checksum=True)
write("string", "DICTIONARY", "2.0", "snappy", checksum=True)
