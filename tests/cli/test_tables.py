"""Files as people, Windows and spreadsheets save them: read right, or refused with the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from lalite import LaliteError
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.table import SAMPLE_ROWS, open_table

PLAIN = """id,day,size,city
007,2024-01-31,1250.5,Köln
008,2024-02-01,,O'Neill #2
009,2024-02-02,80.25,€ Bonn
"""
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-02"]),
        "size": [1250.5, np.nan, 80.25],
        "city": ["Köln", "O'Neill #2", "€ Bonn"],
    }
)
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


def dated(spelling):
    return EXPECTED.assign(day=EXPECTED["day"].dt.strftime(spelling)).to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_table(str(path), Reading(**options), takes_text=True) as table:
            return table.frame({name: table.kind_of(name) for name in table.names})

    return read


SAME = {
    "plain": (PLAIN, {}),
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n"), {}),
    "old mac": (PLAIN.replace("\n", "\r"), {}),
    "tabs": (PLAIN.replace(",", "\t"), {}),
    "spaces": (PLAIN.replace(",", ", "), {}),
    "title": ("Homes for sale\n\n" + PLAIN, {}),
    "padded title": ("Homes,,,\n,,,\n" + PLAIN, {"skip": 2}),
    "blank rows": (PLAIN + ",,,\n,,,\n\n", {}),
    "trailing separator": (PLAIN.replace("\n", ",\n"), {}),
    "row numbers": (EXPECTED.to_csv(), {}),
    "gaps from R": (PLAIN.replace(",,", ",NA,"), {}),
    "own gaps": (PLAIN.replace(",,", ",-999,"), {"missing": ["-999"]}),
    "separate accents": (PLAIN.replace("ö", "o\u0308"), {}),
    "cp1252": (PLAIN.encode("cp1252"), {"encoding": "cp1252"}),
    "utf-16": (PLAIN.encode("utf-16"), {"encoding": "utf-16"}),
    "mixed line ends": (PLAIN.replace("\n", "\r\n", 2), {"encoding": "utf-8"}),
    "decimal comma": (GERMAN, {"decimal": ","}),
    "thousands point": (GERMAN.replace("1250", "1.250"), {"decimal": ","}),
    "thousands space": (GERMAN.replace("1250", "1\u00a0250"), {"decimal": ","}),
    "thousands comma": (PLAIN.replace("1250.5", '"1,250.5"'), {"decimal": "."}),
    "gzip": (gzip.compress(PLAIN.encode()), {"name": "table.csv.gz"}),
    "odd name": (PLAIN, {"name": "it's [1]*.CSV"}),
    "given dates": (dated("%y%m%d"), {"date_format": "%y%m%d"}),
    **{
        spelling: (dated(spelling), {})
        for spelling in (
            *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"),
            *("%d.%m.%Y %H:%M", "%Y-%m-%dT01:00:00+01:00"),
        )
    },
}


@pytest.mark.parametrize(("content", "options"), SAME.values(), ids=SAME)
def test_each_spelling_gives_the_same_table(content, options, read):
    assert_frame_equal(read(content, **options), EXPECTED, check_dtype=False)


def column(*cells):
    return "x;y\n" + "".join(f"{cell};1\n" for cell in cells)


REFUSED = {
    "decimal comma": (GERMAN, "'size'.*'1250,5'.*--decimal ,"),
    "thousands comma": (column("1,250.5", "3.5"), "'1,250.5'.*--decimal . for 1,234.5"),
    "open point": (column("1.250", "980"), "1.250, whose point may mark decimals or thousands"),
    "currency": (column("$5", "$7"), "currency or percent"),
    "error cell": (column(*range(20), "#DIV/0!"), "--missing '#DIV/0!'.*--text 'x'"),
    "late word": (column(*range(SAMPLE_ROWS + 9), "ten"), "holds numbers, but has 'ten'"),
    "open dates": (column("01/02/2024", "01/03/2024"), "--date-format '%d/%m/%Y' or '%m/%d/%Y'"),
    "bad date": (PLAIN.replace("02-02", "02-30"), "holds dates, but has '2024-02-30'"),
    "cp1252": (PLAIN.encode("cp1252"), "not UTF-8.*--encoding cp1252"),
    "utf-16": (PLAIN.encode("utf-16"), "not UTF-8.*--encoding utf-16"),
    "mixed line ends": (PLAIN.replace("\n", "\r\n", 2), "--encoding utf-8"),
    "long row": (PLAIN.replace("#2", "#2, east"), "Line 3 .* has 5 field"),
    "long last row": (PLAIN + "010,2024-02-03,1,Bonn,east\n", "Line 5 .* has 5 field"),
    "short row": (PLAIN.replace(",,", ","), "Line 3 .* has 3 field"),
    "total": (PLAIN + "Total,,1330.75,\n", "starts with 'Total'"),
    "no rows": ("id,day\n", "no rows below its header"),
    "empty": ("", "is empty"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_what_could_be_misread_is_refused(content, message, read):
    with pytest.raises(LaliteError, match=f"(?s){message}"):
        read(content)


def test_a_point_is_no_decimal_mark_once_the_comma_is(read):
    with pytest.raises(LaliteError, match=r"has '2\.5'"):
        read(column("1,5", "2.5"), decimal=",")


def test_a_short_list_of_labels_stays_text_though_most_are_digits(read):
    assert list(read(column("2", "3", "4", "5more"))["x"]) == ["2", "3", "4", "5more"]


def test_true_and_false_are_numbers(read):
    assert list(read(column("TRUE", "False"))["x"]) == [1, 0]


def test_a_late_row_can_settle_which_part_is_the_day(read):
    days = read(column(*["01/02/2024"] * SAMPLE_ROWS, "01/13/2024"))["x"]
    assert days[0] == pd.Timestamp(2024, 1, 2)


@pytest.mark.parametrize(
    ("cells", "months"),
    [
        (("1980Q1", "1980-q2", "Q4 1980"), (1, 4, 10)),
        (("May 1980", "Jun 1980", "JUL 1980"), (5, 6, 7)),
        (("May-1980", "June-1980", "July-1980"), (5, 6, 7)),
        (("1980-05", "1980-06", "1980-07"), (5, 6, 7)),
    ],
)
def test_a_month_or_a_quarter_is_its_first_day(cells, months, read):
    assert list(read(column(*cells))["x"]) == [pd.Timestamp(1980, month, 1) for month in months]


def test_a_word_before_a_year_is_no_month(read):
    assert list(read(column("Ford 1980", "Fiat 1981"))["x"]) == ["Ford 1980", "Fiat 1981"]


def test_names_stay_text(read):
    frame = read('"a"" FROM x; --",b\'c\n1,2\n')
    assert frame.to_dict("list") == {'a" FROM x; --': [1], "b'c": [2]}


def test_parquet_keeps_its_types(read):
    pytest.importorskip("pyarrow")
    given = EXPECTED.assign(id=["1", "2", "NA"]).set_axis([5, 3, 9])
    frame = read(given.to_parquet(), name="table.parquet")
    assert_frame_equal(frame, given.reset_index(drop=True), check_dtype=False)


def test_a_header_below_a_title_is_pointed_out(tmp_path):
    (path := tmp_path / "table.csv").write_text("Homes,,,\n,,,\n" + PLAIN, encoding="utf-8")
    with pytest.raises(LaliteError, match="--skip 2"), open_table(str(path), Reading()) as table:
        table.find("size", "--target")
