"""The reader of raw outputs, which `command` shares with `import`."""

import pytest

from slicecheck.results.raw import read_output
from sliceoracle.errors import Misbehaved


@pytest.fixture
def read(tmp_path):
    def read(data, shape=None, dtype="int16", likely=((2, 3),)):
        (tmp_path / "out").write_bytes(data)
        if shape is not None:
            (tmp_path / "out.shape").write_bytes(shape)
        array, stated = read_output(tmp_path / "out", tmp_path / "out.shape", dtype, likely)
        return array.shape, stated

    return read


@pytest.mark.parametrize("text", ["12,1", "12 1\r\n", "[12, 1]", "(12, 1)", "12x1"])
@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_stated_shape_wins(read, text, encoding):
    assert read(bytes(24), text.encode(encoding)) == ((12, 1), True)


def test_an_empty_statement_is_a_scalar(read):
    assert read(bytes(2), b"") == ((), True)


def test_without_a_statement_the_size_decides(read):
    assert read(bytes(12)) == ((2, 3), False)
    assert read(bytes(8), likely=[(2, 3), (2, 2)]) == ((2, 2), False)
    assert read(bytes(10)) == ((5,), False)
    assert read(bytes(2), dtype="int4", likely=[(3,)]) == ((3,), False)


@pytest.mark.parametrize(
    ("data", "shape", "likely"), [(bytes(11), None, [(2, 3)]), (bytes(11), None, []), (bytes(12), b"5", [(2, 3)])]
)
def test_bytes_that_do_not_fit_are_a_wrong_shape(read, data, shape, likely):
    with pytest.raises(Misbehaved, match=f"out has {len(data)} bytes"):
        read(data, shape, likely=likely)


@pytest.mark.parametrize("text", ["2,-3", "two", "2.0", "2\N{MULTIPLICATION SIGN}3", "1 " * 65])
def test_other_text_is_no_shape(read, text):
    with pytest.raises(ValueError, match=r"out\.shape is not a shape"):
        read(bytes(12), text.encode())
