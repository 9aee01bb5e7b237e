import random

import pytest

from drm_lights import InputError
from drm_lights.core.formats import points
from drm_lights.core.formats.points import read_points


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "points.csv").write_bytes(text.encode())
        return read_points(tmp_path / "points.csv")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n1.5,2,3\n4,5,-6\n",
        "\ufeffX;Y;Z\r\n1,5;2;3\r\n4;5;-6\r\n",
        "Survey of the apron, north\n\nx\ty\tz\n\n1.5\t2\t3\n\t\t\n4\t5\t-6",
        'name, Z (m), "x", y,\n"A, west", 3, 1.5, 2,\nB, -6, 4, 5,\n',
        "  x    y  z\n  1.5  2  3\n# checked\n  4    5 \N{MINUS SIGN}6 \n",
        "1.5,2,3\n4,5,-6\n",
        "id,x,y,z\n#1,1.5,2,3\n# old,0,0,0\n#2,4,5,-6\n",
        'x,y,z,note\r1.5,2,3,"two\nlines"\r4,5,-6,page\x0cbreak\u2028here\r',
        'x,y,z\n"1,5",2,3\n4,5,-6\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text).points.tolist() == [[1.5, 2, 3], [4, 5, -6]]


def test_a_row_may_leave_out_its_normal(read):
    assert read("x,y,z,nx,ny,nz\n0,0,0,0,1,0\n1,1,1,,,\n").normals.tolist() == [
        [0, 1, 0],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n1,2,3\n\n1,two,3\n", 'line 4, column y: "two" is not a number'),
        ('x,y,z,note\n1,2,3,"open\n4,5,6,lost\n', "line 2: .*quote is not closed"),
        ('x,y,z,note\n1,2,3,"two\nlines"\n4,five,6,\n', "line 4, column y"),
        ("x,y,z\n1,2,3\n#N/A,2,3\n", 'line 3, column x: "#N/A" is not a number'),
        ("x;y;z\n#DIV/0!;2;3\n1;2;3\n", "line 2, column x"),
        ("x,y,z\n1,2\n", "line 2, column z"),
        ("x,y,z\n1,5,2,3\n", "line 2: has 4 values for 3 columns"),
        ("x,y,z\n1,2,nan\n", "line 2, column z.*must be a number"),
        ('x,y,z\n"1,234",2,3\n', "line 2, column x.*ambiguous"),
        ("x;y;z\n1.234,5;2;3\n", "line 2, column x.*ambiguous"),
        ("x,y,z,nx\n1,2,3,4\n", 'column "ny" is missing'),
        ("x,y,z,x\n1,2,3,4\n", 'column "x" appears twice'),
        ("lat,lon\n1,2\n", "no header"),
        ("x,y,z\n", "no points"),
        ("name,x,y,z\nA,1,2,3\nTotal,1,2,3\n", "line 3: this looks like a total"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"points.csv: .*{message}"):
        read(text)


def test_reading_at_once_gives_what_reading_by_row_gives(read, monkeypatch):
    def outcome(text):
        try:
            return read(text).points.tolist()
        except InputError as error:
            return str(error)

    odd = ["", " ", "#1", "# old", '"# old"', '"a,b"', ' "a;b"', '"open', "1,5", '"1,234"', "é"]
    odd += ["#N/A", "#", "nan", "1e99", "Total", '"2"', " 3 ", "1_0", '"two\nlines"']
    rng, tables = random.Random(0), []
    for _ in range(1500):
        header = rng.choice(["x y z", "id x y z", "z note y x"]).split()
        rows = [header] + [
            [rng.choice(odd if rng.random() < 0.08 else ["7", "-2", "4", "0.5"]) for _ in header]
            for _ in range(rng.randrange(4))
        ]
        tables.append("\n".join(map(rng.choice(",;\t| ").join, rows)) + rng.choice(["", "\n\n"]))
    either_way = list(map(outcome, tables))
    monkeypatch.setattr(points, "_at_once", lambda text, layout: None)
    assert list(map(outcome, tables)) == either_way


@pytest.mark.parametrize(
    "text", ["x,y,z\n1.5,2,3\n,,\n# end", 'Apron\r\nid;x;y;z\r\n"A;1";1,5;2;3\r\n', " 1.5  2 3"]
)
def test_the_usual_tables_are_read_at_once(read, monkeypatch, text):
    monkeypatch.delattr(points, "_cells")
    assert read(text).points.tolist() == [[1.5, 2, 3]]


def test_too_many_lines_are_refused(read):
    with pytest.raises(InputError, match="limit of 20,000,000 lines"):
        read("x,y,z" + "\n" * (points.MOST_LINES + 1))
