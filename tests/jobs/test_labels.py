import pytest
from PIL import Image

import inkdex
from inkdex.jobs.evaluate.labels import read_set


@pytest.fixture
def read_x(tmp_path):
    def read_x(cell):
        (tmp_path / "pages").mkdir()
        Image.new("L", (9, 9)).save(tmp_path / "pages/a.png")
        (tmp_path / "marks.csv").write_text(
            f"file;kind;x;y;w;h;identity\na.png;logo;{cell};2;3;4;a"
        )
        return read_set(tmp_path).labels[0].box.x

    return read_x


@pytest.mark.parametrize(
    "cell",
    ["1187", "+1187", "1.187E+03", "1,187e3", "1187.00", "1187,000", "1,187", "1.187,00", "1 187"],
)
def test_a_number_may_be_spelled_as_spreadsheets_do(read_x, cell):
    assert read_x(cell) == 1187


@pytest.mark.parametrize("cell", ["11.5", "0.187", "120.000", "-1", "1E+999", "nan", "1_187", ""])
def test_what_is_no_whole_number_of_pixels_is_refused(read_x, cell):
    with pytest.raises(inkdex.InkdexError, match="line 2: x is"):
        read_x(cell)
