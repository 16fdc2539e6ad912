"""The folder of a report: its manifest, and which of its files are ours."""

import json
import platform
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from turncoat.files import sha256
from turncoat.outputs import Listed, Outputs
from turncoat.ownership import SEAL, checksum, claim_by_seal, is_ours, is_plain, read_text_file, sealed
from turncoat.report.kept import PACKAGES
from turncoat.report.pages import FINDINGS, INDEX, findings_page
from turncoat.report.runner import Notebook, Outcome

_MANIFEST = "report.json"
_FORMAT, _VERSION = "turncoat-report", 1
_GENERATOR = b'<meta name="generator" content="turncoat">'
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


def check_folder(out: Path, notebooks: Sequence[Notebook], *more: str) -> None:
    """Fail before the long work, not after it. Which figures the games support is not known yet, so all count."""
    files = [file for notebook in notebooks for file in notebook.files]
    _outputs(out).check([*files, INDEX, FINDINGS, _MANIFEST, *more])


def earlier_outcomes(out: Path) -> dict[str, Outcome]:
    """What the last run in this folder made, as far as its files are still there."""
    with suppress(*_MALFORMED):
        known = _outputs(out).checksums()
        return {one["name"]: one for one in _manifest(out)["entries"] if known.keys() >= {*one.get("files", ())}}
    return {}


def write_folder(
    out: Path,
    outcomes: Sequence[Outcome],
    files: Mapping[str, bytes],
    sources: Mapping[str, Any],
    pages: Mapping[str, str],
    *,
    stale: Collection[str] = (),
) -> None:
    """``files`` are those just made. The outcomes may name others, which an earlier run left."""
    outputs = _outputs(out)
    made = {**files, **{name: text.encode() for name, text in pages.items()}}
    # A file that is kept has the checksum that it was written with, so that an edit to it stays known.
    sums = {
        name: next((one for one in known if is_ours(out / name, [one])), known[-1])
        for name, known in outputs.checksums().items()
    } | {name: sha256(content) for name, content in made.items()}
    named = [*(file for outcome in outcomes for file in outcome.get("files", ()) if file in sums), *pages]
    manifest = {
        "format": _FORMAT,
        "version": _VERSION,
        "written_by": SEAL,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        **sources,
        "tables_sha256": {name: sums[name] for name in named if name.endswith(".csv")},
        "others_sha256": {name: sums[name] for name in named if not name.endswith(".csv")},
        "entries": outcomes,
    }
    outputs.write({**made, _MANIFEST: sealed(json.dumps(manifest, indent=1) + "\n")}, stale=stale)


def _outputs(out: Path) -> Outputs:
    return Outputs(out, "report", _listed)


def _manifest(out: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(read_text_file(out / _MANIFEST))
    if (manifest["format"], manifest["version"]) != (_FORMAT, _VERSION):
        raise ValueError("not the manifest of a report")
    return manifest


def _listed(out: Path) -> Listed:
    """The manifest vouches for a folder that was copied without its hidden record, or that release 0.1 wrote."""
    with suppress(*_MALFORMED):
        manifest = _manifest(out)
        if "others_sha256" in manifest:
            seal = dict(zip([_MANIFEST], claim_by_seal(out / _MANIFEST), strict=False))
            return {**manifest["tables_sha256"], **manifest["others_sha256"], **seal}
        # That release recorded checksums only for tables. Its findings follow from the entries.
        entries = manifest["entries"]
        names = {_MANIFEST, *(file for entry in entries for file in entry.get("files", ()))}
        names |= {INDEX} if _GENERATOR in read_text_file(out / INDEX) else set()
        findings = [sha256(findings_page(entries, simulated).encode()) for simulated in (False, True)]
        return {
            **{path.name: checksum(path) for path in out.iterdir() if path.name in names and is_plain(path)},
            **manifest["tables_sha256"],
            FINDINGS: findings[is_ours(out / FINDINGS, findings[1:])],
        }
    return {}
