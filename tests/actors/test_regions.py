"""The tables of arenas and zones, and which zone a point is in."""

import numpy as np
import pytest
from matplotlib.path import Path as Outline

from logcov import LogcovError
from logcov.actors.regions import read_arenas, read_zones, write_arenas, write_zones
from logcov.actors.zones import as_zones, zone_of

NEST = [(0, 0), (40.5, 0), (0, 30)]


@pytest.fixture
def table(tmp_path):
    def table(text):
        (tmp_path / "regions.csv").write_text(text, encoding="utf-8")
        return tmp_path / "regions.csv"

    return table


@pytest.mark.parametrize(
    "text",
    [
        "arena,x,y,width,height\nleft,10,20,30,40\n",
        "My dish\n\nName;Left;Top;W;H;Notes\nleft;10,2;19,9;29,9;40\n",
        "ROI\tx1\ty1\tx2\ty2\nleft\t10\t20\t40\t60\n",
        "label,x0,y0,x1,y1\nleft,10,20,40,60\n",
        "actor,xmin,xmax,ymin,ymax\nleft,10,40,20,60\n",
        " ,Label,X,Y,BX,BY,Width,Height\n1,left,25,40,10,20,30,40\n",
        "name,X (px),Y (px),Width (px),Height (px)\nleft,10,20,30,40\n",
        'name,crop\nleft,"10,20,30,40"\n',
    ],
)
def test_rectangles_as_people_type_them(table, text):
    assert read_arenas(table(text)) == {"left": (10, 20, 30, 40)}
    expected = [(10, 20), (40, 20), (40, 60), (10, 60)]
    np.testing.assert_allclose(read_zones(table(text))["left"], expected, atol=0.21)


@pytest.mark.parametrize(
    "text",
    [
        "zone,x,y\nnest,0,0\nnest,40.5,0\nnest,0,30\n",
        "zone,x,y,width,height\nnest,0,0\n,40.5,0,,\n,0,30\n",
        'zone,points\nnest,"0,0 40.5,0 0,30"\n',
        "name;polygon\nnest;[(0, 0), (40.5, 0), (0, 30)]\n",
    ],
)
def test_polygons_as_people_type_them(table, text):
    assert read_zones(table(text)) == {"nest": NEST}


def test_what_is_written_is_read_back_and_no_name_is_a_formula(tmp_path):
    arenas, path = {"=A1": (0, 0, 9, 9), "Zoë, 2": (9, 1, 20, 30)}, tmp_path / "a.csv"
    write_arenas(path, arenas)
    assert read_arenas(path) == arenas and "'=A1" in path.read_text("utf-8")
    write_zones(path, zones := {"nest": NEST, **arenas, "pool": NEST})
    assert read_zones(path) == as_zones(zones) and '2",9,1,20,30' in path.read_text("utf-8")


@pytest.mark.parametrize("read", [read_arenas, read_zones])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "holds no"),
        ("a,1,2,3,4\na,5,6,7,8", "row 3 names the .* 'a' a second time"),
        (",1,2,3,4", "row 2 needs a name"),
        ("a,1,2,3,", "row 2: it needs x, y"),
        ("a,1,2,-3,4", "'a' needs"),
        ("a,1,2\na,3,4", "'a' needs"),
        ("a,1,2,3,4,5", "row 2 has 6 cells"),
        ("a,1,2,wide,4", "row 2: 'wide' is not a number"),
    ],
)
def test_refusals_name_the_file_and_the_cause(table, read, rows, cause):
    with pytest.raises(LogcovError, match=f"regions.csv: .*{cause}"):
        read(table(f"name,x,y,width,height\n{rows}\n"))


@pytest.mark.parametrize(
    ("corners", "cause"),
    [([(0, 0), (9, 0), (0, 9), (9, 8)], "cross"), ([(0, 0), (1, 1), (2, 2)], "no area")],
)
def test_corners_that_outline_nothing(corners, cause):
    with pytest.raises(LogcovError, match=cause):
        as_zones({"a": corners})


def test_points_are_inside_as_matplotlib_finds_them():
    random = np.random.default_rng(0)
    star = random.uniform(10, 50, 15) * np.exp(2j * np.pi * np.arange(15) / 15)
    corners, points = np.column_stack([star.real, star.imag]), random.uniform(-50, 50, (2000, 2))
    inside = zone_of({"star": corners}, points) == 0
    np.testing.assert_array_equal(inside, Outline(corners).contains_points(points))


def test_the_smallest_zone_wins_and_an_edge_has_one_owner():
    zones = {"feeder": (2, 2, 2, 2), "left": (0, 0, 10, 10), "right": (10, 0, 10, 10)}
    points = [(3, 3), (0, 0), (10, 5), (20, 5), (5, 10), (np.nan, np.nan)]
    assert zone_of(zones, points).tolist() == [0, 1, 2, -1, -1, -1]
    assert zone_of(dict(reversed(zones.items())), points).tolist() == [2, 1, 0, -1, -1, -1]
