"""The layout of a saved Spark model: each stage is a folder with `metadata/` and usually `data/`."""

from pathlib import Path
from typing import Any, TypeVar

from treeviz.errors import ModelError
from treeviz.files import read_file
from treeviz.importers.common.checked import entry, item, parsed_json, shaped
from treeviz.importers.libraries.spark.records import Metadata, Params
from treeviz.model.storage import MAX_FILE_BYTES

MAX_STAGES = 10_000
Row = TypeVar("Row")


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        line = next(filter(bytes.strip, self._parts("metadata", "part-*")), b"")
        self.document = parsed_json(line)
        self.metadata = shaped(self.document, Metadata)
        self.kind = " ".join(self.metadata.java_class.rpartition(".")[2].split())
        self.params = shaped(self.metadata.default_param_map | self.metadata.param_map, Params)
        self._tables: dict[str, Any] = {}

    def first(self, shape: type[Row]) -> Row:
        """The one row in which a transformer saves what it learned."""
        return shaped(item(self._rows("data"), 0, "row"), shape)

    def rows(self, shape: type[Row], table: str = "data", **equal: int) -> list[Row]:
        """The rows of one of the stage's Parquet tables; with `equal`, only those that have these values."""
        return [shaped(row, shape) for row in self._rows(table, **equal)]

    def _rows(self, table: str, **equal: int) -> list[dict[str, Any]]:
        import polars as pl

        try:
            if table not in self._tables:
                self._tables[table] = pl.concat(map(pl.read_parquet, self._parts(table, "part-*.parquet")))
            frame = self._tables[table]
            return list((frame.filter(**equal) if equal else frame).to_dicts())
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as cause:
            raise ModelError(f"{self.folder / table} is damaged; copy the folder again") from cause

    def _parts(self, name: str, pattern: str) -> list[bytes]:
        paths = sorted((self.folder / name).glob(pattern))
        if not paths:
            raise ModelError(f"{self.folder / name} has no part files; give the whole folder that Spark's save wrote")
        return [read_file(path, MAX_FILE_BYTES, ModelError) for path in paths]


def stages_in(folder: Path) -> list[Stage]:
    """The stages in the order that they run, looking inside pipelines and at the best model of a search."""
    stages: list[Stage] = []
    pending = [folder]
    for _ in range(MAX_STAGES):
        if not pending:
            return stages
        stage = Stage(pending.pop())
        if uids := stage.params.stage_uids:
            inside = {path.name.partition("_")[2]: path for path in (stage.folder / "stages").glob("*")}
            pending += [entry(inside, uid, "stage") for uid in reversed(uids)]
        elif (stage.folder / "bestModel").is_dir():
            pending.append(stage.folder / "bestModel")
        else:
            stages.append(stage)
    raise ModelError(f"it has more stages than the limit of {MAX_STAGES:,}")
