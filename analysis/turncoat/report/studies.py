"""What ``check`` and ``report`` say of the studies, from their declarations."""

import re
from collections.abc import Collection
from itertools import islice

from turncoat.annotate.coverage import claim_gaps, stance_gaps
from turncoat.catalogue import all_studies, cases
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import Study
from turncoat.inference.results import RESULT_COLUMNS, key_columns
from turncoat.report.entry import Entry
from turncoat.report.notebook import Run
from turncoat.report.wording import spoken

_ROWS_SHOWN = 40


def not_checked(corpus: Corpus) -> list[str]:
    """What the studies of talk leave out, though they apply."""
    return [gaps for gaps in (stance_gaps(corpus), claim_gaps(corpus)) if gaps]


def draw_other_studies(run: Run, corpus: Corpus, drawn: Collection[str]) -> None:
    """A figure for each study that the notebook has not ``drawn`` in its own way."""
    for own in all_studies():
        if own.name not in drawn:
            with run.figure(own.name.replace("_", "-"), own.question) as entry:
                _draw(own, corpus, entry)


def _draw(own: Study, corpus: Corpus, entry: Entry) -> None:
    from turncoat import plot

    table = own.run(corpus)
    if table.is_empty():
        raise NotAnswerable("These games hold nothing for it.")
    shown = table.head(_ROWS_SHOWN)
    summary = (own.run.__doc__ or "").strip().partition("\n\n")[0]
    caption = re.sub(r", (?:for|so that) :func:[^.]*|``", "", summary)
    if "estimate" in table:
        caption += " Intervals are 95%, over clusters."
        keys = key_columns(shown)
        for (reason,), rows in islice(shown.drop_nulls("reason").group_by("reason", maintain_order=True), 3):
            about = ", ".join(spoken(name) for key in keys if isinstance(name := rows[key][0], str))
            entry.finding(f"{about[0].upper()}{about[1:]}. {reason}" if about and rows.height == 1 else reason)
    if shown.height < table.height:
        caption += f" These are the first {shown.height} of {table.height:,} rows."
    if own.plot:
        entry.save(getattr(plot, own.plot)(shown).figure, table, caption, evidence=cases(own.run, corpus))
    else:
        hidden = (
            {*RESULT_COLUMNS, "simulated"} - {"estimate", "baseline", "n", "verdict"} if "estimate" in table else ()
        )
        columns = [column.name for column in shown if column.name not in hidden and column.count()]
        entry.save_table(table, caption, evidence=cases(own.run, corpus), columns=columns, rows=_ROWS_SHOWN)
