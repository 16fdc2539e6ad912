"""A Hugging Face ``Dataset`` or ``DatasetDict``, in memory or as ``save_to_disk`` wrote it."""

import json
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.io.faults import LogError
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Origin, Sheet, as_text, from_frame

Splits = dict[str, pl.DataFrame]


def is_saved(folder: Path) -> bool:
    is_one = (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()
    return is_one or (folder / "dataset_dict.json").is_file()


def is_dataset(source: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == "datasets" for kind in type(source).__mro__)


def from_folder(log: LogFile) -> Splits:
    """The files are plain Arrow, so reading them needs no ``datasets``."""
    if not (log.path / "dataset_dict.json").is_file():
        return {"": _split(log)}
    names = log.inside("dataset_dict.json").document()["splits"]
    return {name: _split(log.inside(Path(name).name)) for name in names}


def _split(folder: LogFile) -> pl.DataFrame:
    parts = []
    for entry in folder.inside("state.json").document()["_data_files"]:
        file = folder.inside(Path(entry["filename"]).name)
        try:
            parts.append(pl.read_ipc_stream(BytesIO(file.content)))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise LogError(file.source, "Not a whole Arrow file. Was it cut short?") from error
    features = folder.inside("dataset_info.json").document().get("features") or {}
    return _decoded(pl.concat(parts) if parts else pl.DataFrame(), features)


def from_memory(source: Any) -> Splits:
    splits = {}
    for name, dataset in source.items() if isinstance(source, Mapping) else [("", source)]:
        features = dataset.features.to_dict() if dataset.features else {}
        if hasattr(dataset, "num_rows"):
            splits[str(name)] = _decoded(pl.DataFrame(dataset.with_format("arrow")[:]), features)
        else:
            splits[str(name)] = _with_labels(_streamed(list(dataset.with_format(None)), features), features)
    return splits


def _streamed(rows: list[dict[str, Any]], features: Mapping[str, Any]) -> pl.DataFrame:
    """Rows that were read one by one have their JSON decoded, so that a column may hold values of any shape."""
    columns = {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    typed = (key for key in columns if key in features and not _holds_json(features[key]))
    series = {key: pl.Series(columns[key], strict=False) for key in typed}
    return pl.DataFrame({key: series[key] if key in series else _texts(cells) for key, cells in columns.items()})


def _texts(cells: Iterable[Any]) -> pl.Series:
    return pl.Series([*map(as_text, cells)], dtype=pl.String)


def _decoded(frame: pl.DataFrame, features: Mapping[str, Any]) -> pl.DataFrame:
    """Where values differ in shape, ``datasets`` stores each as JSON text and marks it as ``Json``."""
    plain = (
        _texts(_from_json(cell, feature) for cell in frame[name].to_list()).alias(name)
        for name, feature in features.items()
        if name in frame and _holds_json(feature)
    )
    return _with_labels(frame.with_columns(plain), features)


def _holds_json(feature: Any) -> bool:
    if isinstance(feature, dict):
        return feature.get("_type") == "Json" or any(map(_holds_json, feature.values()))
    return isinstance(feature, list) and any(map(_holds_json, feature))


def _from_json(value: Any, feature: Any) -> Any:
    if isinstance(value, list):
        return [_from_json(item, feature[0] if isinstance(feature, list) else feature["feature"]) for item in value]
    if isinstance(value, dict):
        return {
            key: _from_json(item, feature[key]) if _holds_json(feature.get(key)) else item
            for key, item in value.items()
        }
    return json.loads(value) if isinstance(value, str) else value


def _with_labels(frame: pl.DataFrame, features: Mapping[str, Any]) -> pl.DataFrame:
    """A ``ClassLabel`` is stored as a number, which would pass for a player or an answer."""
    return frame.with_columns(
        pl.col(name).replace_strict(dict(enumerate(feature["names"])), default=None, return_dtype=pl.String)
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and name in frame
    )


def as_tables(splits: Splits) -> dict[str, pl.DataFrame] | None:
    """The tables of a corpus, if these splits are an export of one."""
    if "games" not in splits or not all(name in schema.TABLES and "game_id" in splits[name] for name in splits):
        return None
    return {name: schema.conform(name, splits.get(name)) for name in schema.TABLES}


def as_sheets(origin: Origin, splits: Splits) -> list[Sheet]:
    """Splits stay apart, so that two games with one id are not merged."""
    sheets = []
    for name, frame in splits.items():
        own = Origin(f"{origin.source} ({name})", name, origin.issues) if name else origin
        sheets.append(
            from_frame(own, frame.with_columns(split=pl.lit(name)) if name and "split" not in frame else frame)
        )
    return sheets
