"""The numbers that R and pandas write before each row."""

import re

from turncoat.io.columns import ColumnMap
from turncoat.io.sheet import Sheet

# As they are written, and as pandas, readr and pyarrow name them when the file is saved a second time.
_HEADER = re.compile(r"column_1|Unnamed: 0(\.\d)?|\.\.\.1|__index_level_0__")


def without_row_numbers(sheet: Sheet, mapping: ColumnMap) -> Sheet:
    numbers = [
        column.name
        for column in sheet.frame
        if _HEADER.fullmatch(column.name)
        and column.name not in mapping.values()
        and column.str.contains(r"^[0-9]+$").all()
    ]
    if not numbers or len(numbers) == sheet.frame.width:
        return sheet
    sheet.origin.issue("note", "A column of row numbers was left out.", sheet.header_place)
    return sheet.with_frame(sheet.frame.drop(numbers))
