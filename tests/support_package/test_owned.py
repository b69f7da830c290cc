import pytest

from slicecheck.support.errors import InputError
from slicecheck.support.owned import LEDGER, OwnedFile, write_owned, write_signed


def test_what_a_subject_no_longer_needs_goes_unless_it_was_edited(tmp_path):
    write_owned(tmp_path, {name: OwnedFile("one", name) for name in "abc"} | {"d": OwnedFile("two", "d")})
    (tmp_path / "c").write_text("mine now")
    write_owned(tmp_path, {"a": OwnedFile("one", "new")})
    assert {path.name: path.read_text() for path in tmp_path.glob("?")} == {"a": "new", "c": "mine now", "d": "d"}


def test_a_users_file_stays_theirs_although_we_would_have_written_the_same(tmp_path):
    (tmp_path / "a").write_text("same")
    write_owned(tmp_path, {"a": OwnedFile("one", "same")})
    with pytest.raises(InputError, match="did not write it"):
        write_owned(tmp_path, {"a": OwnedFile("one", "other")})


def test_a_damaged_ledger_owns_nothing(tmp_path):
    write_owned(tmp_path, {"a": OwnedFile("one", "old")})
    (tmp_path / LEDGER).write_text("[")
    with pytest.raises(InputError, match="in the way"):
        write_owned(tmp_path, {"a": OwnedFile("one", "new"), "b": OwnedFile("one", "new")})
    assert not (tmp_path / "b").exists()


def test_a_signed_file_is_replaced_only_while_it_is_unchanged(tmp_path):
    path = tmp_path / "claim.yaml"
    write_signed(path, "a: 1\n")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))  # as git checks it out on Windows
    write_signed(path, "a: 2\n")
    signed = path.read_text()
    for edited in (signed.replace("a: 2", "a: 3"), signed + "b: 1\n", "a: 2\n"):
        path.write_text(edited)
        with pytest.raises(InputError, match="in the way"):
            write_signed(path, "a: 4\n")
        assert path.read_text() == edited
