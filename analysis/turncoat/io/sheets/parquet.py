"""Parquet, whose footer tells how large it is before anything is unpacked."""

from io import BytesIO
from typing import Any

import polars as pl

from turncoat.io import limits
from turncoat.io.faults import MALFORMED, LogError
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Sheet, check_shape, from_frame
from turncoat.io.sheets.row_names import without_row_numbers


def recognises(log: LogFile) -> bool:
    return log.content.startswith(b"PAR1")


def read(log: LogFile) -> Sheet:
    try:
        rows, columns, size = _extent(log.content)
        check_shape(log.origin, rows, columns)
        # Sound files of one repeated value pack far better than text does, so the ratio is no test here.
        if reason := limits.too_large(size):
            raise LogError(log.source, reason.replace("MiB.", "MiB, unpacked."))
        frame = pl.read_parquet(BytesIO(log.content))
    except LogError:
        raise
    except (*MALFORMED, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise LogError(log.source, "Not a whole Parquet file. Was it cut short?") from error
    return without_row_numbers(from_frame(log.origin, frame), log.options.columns)


def _extent(content: bytes) -> tuple[int, int, int]:
    """Rows, columns and unpacked bytes. polars does not offer the last, and pyarrow is only an extra."""
    length = int.from_bytes(content[-8:-4], "little")
    if not content.endswith(b"PAR1") or length > len(content):
        raise ValueError("no footer")
    footer = _struct(BytesIO(content[-8 - length : -8]))
    # The field numbers of parquet.thrift: FileMetaData, then RowGroup, ColumnChunk and ColumnMetaData.
    groups = footer[4]
    size = sum(chunk[3][6] for group in groups for chunk in group[1])
    return sum(group[3] for group in groups), footer[2][0].get(5, 0), size


def _struct(stream: BytesIO) -> dict[int, Any]:
    """A struct in Thrift's compact protocol, by field number."""
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        number = number + (header >> 4) if header >> 4 else _signed(stream)
        fields[number] = header & 15 == 1 if header & 15 < 3 else _value(stream, header & 15)
    return fields


def _value(stream: BytesIO, kind: int) -> Any:
    if kind in (4, 5, 6):
        return _signed(stream)
    if kind in (9, 10):
        header = stream.read(1)[0]
        return [_value(stream, header & 15) for _ in range(_unsigned(stream) if header >> 4 == 15 else header >> 4)]
    if kind == 12:
        return _struct(stream)
    size = _unsigned(stream) if kind == 8 else {1: 1, 2: 1, 3: 1, 7: 8}[kind]
    if len(content := stream.read(size)) < size:
        raise ValueError("the footer ends early")
    return content


def _unsigned(stream: BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def _signed(stream: BytesIO) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)
