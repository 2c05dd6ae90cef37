"""The delta-rs side of the benchmarks. It times itself, so that Python's start and imports do not count.

peer_delta_rs.py schema DIR                  prints milliseconds, then the columns
peer_delta_rs.py backfill HOST:PORT DATABASE prints milliseconds
"""

import sys
import time

from deltalake import DeltaTable
from pymetastore.hive_metastore import ThriftHiveMetastore
from pymetastore.hive_metastore.ttypes import FieldSchema
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

HIVE_SPELLING = {"long": "bigint", "integer": "int"}


def columns(location: str) -> list[FieldSchema]:
    # There is no cheaper way: delta-rs 1.7 ignores without_files and skip_stats.
    fields = DeltaTable(location).schema().fields
    return [FieldSchema(f.name, HIVE_SPELLING.get(f.type.type, f.type.type)) for f in fields]


def schema(location: str) -> list[str]:
    return [f"{c.name} {c.type}" for c in columns(location)]


def backfill(address: str, database: str) -> list[str]:
    host, port = address.rsplit(":", 1)
    transport = TBufferedTransport(TSocket(host, int(port)))
    transport.open()
    metastore = ThriftHiveMetastore.Client(TBinaryProtocolAccelerated(transport))
    for name in metastore.get_all_tables(database):
        table = metastore.get_table(database, name)
        table.sd.cols = columns(table.sd.serdeInfo.parameters["path"].removeprefix("file:"))
        metastore.alter_table(database, name, table)
    return []


def main() -> None:
    action, *args = sys.argv[1:]
    start = time.perf_counter()
    lines = schema(*args) if action == "schema" else backfill(*args)
    print((time.perf_counter() - start) * 1000, *lines, sep="\n")


if __name__ == "__main__":
    main()
