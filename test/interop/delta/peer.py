"""Answers requests for deltalake, one line of JSON each, so that it starts only once."""
import json
import sys

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake


def rows_of(file):
    return pa.ipc.open_stream(pa.OSFile(file)).read_all()


def write(path, file, **options):
    write_deltalake(path, rows_of(file), **options)


def read(path, file, where="true", version=None):
    query = QueryBuilder().register("t", DeltaTable(path, version=version))
    table = pa.table(query.execute(f"SELECT * FROM t WHERE {where}").read_all())
    table = table.cast(pa.schema(field.with_type(plain(field.type)) for field in table.schema))
    with pa.ipc.new_stream(file, table.schema) as stream:
        stream.write_table(table)


def plain(kind):
    if pa.types.is_dictionary(kind):
        return plain(kind.value_type)
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(plain(field.type)) for field in kind)
    if pa.types.is_list(kind):
        return pa.list_(plain(kind.value_type))
    if pa.types.is_map(kind):
        return pa.map_(plain(kind.key_type), plain(kind.item_type))
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


def delete(path, where):
    DeltaTable(path).delete(where)


def checkpoint(path):
    DeltaTable(path).create_checkpoint()


def files(path, partition_filters):
    return len(DeltaTable(path).file_uris([tuple(each) for each in partition_filters]))


for line in sys.stdin:
    request = json.loads(line)
    try:
        answer = {"result": globals()[request.pop("action")](**request)}
    except BaseException as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
