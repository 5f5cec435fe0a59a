import pytest

from eventive import EventiveError
from eventive.documents.files import atomic_file, atomic_files


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_file_appears_only_once_it_is_whole(tmp_path):
    with atomic_file(tmp_path / "new" / "out.txt") as stream:
        stream.write("é\r\n")
        assert not (tmp_path / "new" / "out.txt").exists()
    assert contents(tmp_path) == {"new": False, "new/out.txt": "é\r\n".encode()}


@pytest.mark.parametrize("name", ["old.txt", "new/deeper/out.txt"])
def test_an_interrupted_write_leaves_everything_as_it_was(tmp_path, name):
    (tmp_path / "old.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / name) as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"old.txt": b"old"}


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    with atomic_file(tmp_path / "link") as stream:
        stream.write("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


def test_replacing_a_private_file_keeps_it_private(tmp_path):
    (tmp_path / "out").touch(mode=0o600)
    with atomic_file(tmp_path / "out") as stream:
        stream.write("new")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_staged_files_join_those_that_are_there(tmp_path):
    (tmp_path / "kept").write_text("kept")
    with atomic_files(tmp_path) as staging:
        (staging / "sub").mkdir()
        (staging / "sub" / "added").write_text("added")
    assert contents(tmp_path) == {"kept": b"kept", "sub": False, "sub/added": b"added"}


def test_a_file_and_a_folder_are_not_confused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EventiveError, match="is a folder"), atomic_file(tmp_path):
        pass
    with pytest.raises(EventiveError, match="is a file"), atomic_files(tmp_path / "file"):
        pass
