"""Writing a Spark SQL script's result to `--output_location`.

The result is written to a hidden folder first, so a query that fails changes nothing. Each file's name
holds a digest of its owner, and only files with that digest are ever deleted.
"""

from __future__ import annotations

import csv
import hashlib
import io
import uuid
from typing import Any

from pyspark.sql import functions, types

from headrace.sql.engines.spark.session import in_jvm

_SUCCESS = "_SUCCESS"
_TIMES = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}
_OPTIONS = {"json": {**_TIMES, "ignoreNullFields": "false"}}
_ROWS_IN_A_PARTITION = 2**33  # as monotonically_increasing_id numbers them


class OutputFolder:
    def __init__(self, spark: Any, uri: str, owner: str) -> None:
        jvm, session = in_jvm(spark)
        self._uri, self._path = uri, jvm.org.apache.hadoop.fs.Path
        self._folder = self._path(uri)
        self._storage = self._folder.getFileSystem(session.sparkContext().hadoopConfiguration())
        self._signature = f"-headrace{hashlib.sha256(owner.encode()).hexdigest()[:16]}-"

    def earlier_result(self) -> list[str]:
        """Return the names of the owner's files. Raise ValueError if readers would also see others."""
        names = self._visible(self._folder)
        if others := [name for name in names if self._signature not in name]:
            raise ValueError(
                f"--output_location {self._uri} holds files that this action did not write, such as"
                f" {others[0]}; name a folder of its own, or delete them"
            )
        return names

    def replace(self, result: Any, format_: str) -> None:
        if not result.columns:
            raise ValueError("--output_location needs a script that ends with a query")
        staging = self._path(self._folder, f".spark-staging-{uuid.uuid4()}")
        try:
            if format_ == "csv":
                self._write_csv(result, staging)
            else:
                result.write.format(format_).options(**_OPTIONS.get(format_, {})).save(staging.toString())
            self._publish(staging)
        finally:
            self._storage.delete(staging, True)

    def _write_csv(self, result: Any, staging: Any) -> None:
        """Write RFC 4180 as lines of text.

        Spark's own writer changes the line breaks inside a value to those between records, and leaves out a
        row whose only column is null.
        """
        csv.writer(header := io.StringIO()).writerow(result.columns)
        numbered = result.toDF(*(f"c{number}" for number in range(len(result.columns))))
        record = functions.concat_ws(",", *map(_csv_field, numbered.columns, result.schema))
        is_first = functions.monotonically_increasing_id() % _ROWS_IN_A_PARTITION == 0
        line = functions.concat(
            functions.when(is_first, header.getvalue()).otherwise(""),
            functions.when(record == "", '""').otherwise(record),
        )
        numbered.select(line).write.option("maxRecordsPerFile", 0).text(staging.toString(), lineSep="\r\n")
        for file in (self._path(staging, name) for name in self._visible(staging)):
            if not self._storage.getFileStatus(file).getLen():
                stream = self._storage.create(file, True)
                stream.write(bytearray(header.getvalue().encode()))
                stream.close()

    def _publish(self, staging: Any) -> None:
        """Storage cannot swap several files at once, so `_SUCCESS` is absent while the folder is mixed."""
        earlier, success = self.earlier_result(), self._path(self._folder, _SUCCESS)
        new = {name: self._signed(name) for name in self._visible(staging)}
        self._storage.delete(success, False)
        for name, signed in new.items():
            if not self._storage.rename(self._path(staging, name), self._path(self._folder, signed)):
                raise OSError(f"cannot move the result's file {name} into {self._uri}")
        for name in earlier:
            self._storage.delete(self._path(self._folder, name), False)
        if set(self.earlier_result()) != set(new.values()):
            raise ValueError(
                f"another run wrote to {self._uri} at the same time; put an argument such as the day in"
                " --output_location, or let the runs take turns"
            )
        self._storage.create(success).close()

    def _signed(self, name: str) -> str:
        """Turn part-00000-UUID.txt into part-00000-headraceDIGEST-UUID.csv."""
        part, number, rest = name.split("-", 2)
        return f"{part}-{number}{self._signature}{rest.replace('.txt', '.csv')}"

    def _visible(self, folder: Any) -> list[str]:
        listed = self._storage.listStatus(folder) if self._storage.exists(folder) else []
        names = (it.getPath().getName() for it in listed)
        return sorted(name for name in names if not name.startswith((".", "_temporary", _SUCCESS)))


def _csv_field(name: str, field: Any) -> Any:
    """Null is nothing, and empty text is two quotes."""
    column = functions.col(name)
    if isinstance(field.dataType, (types.ArrayType, types.MapType, types.StructType)):
        raise ValueError(f"CSV cannot hold the column {field.name}; use to_json, or another --output_format")
    if isinstance(field.dataType, (types.StringType, types.CharType, types.VarcharType)):
        quoted = functions.concat(
            functions.lit('"'), functions.regexp_replace(column, '"', '""'), functions.lit('"')
        )
        text = functions.when(column.rlike('[",\r\n]|^$'), quoted).otherwise(column)
    elif isinstance(field.dataType, types.BinaryType):  # as Spark 4 writes it; Spark 3 writes its address
        pairs = functions.regexp_replace(functions.hex(column), "(..)(?!$)", "$1 ")
        text = functions.concat(functions.lit("["), pairs, functions.lit("]"))
    else:
        text = functions.to_csv(functions.struct(column), _TIMES)
    return functions.when(column.isNull(), "").otherwise(text)
