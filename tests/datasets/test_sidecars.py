from pathlib import Path

import pytest


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def read(imported, put, source):
    """Lays out photos and texts, and returns the exit status, each photo's captions and the messages."""

    def run(photos, texts, *options):
        for name in photos:
            put(name)
        for name, text in texts.items():
            put(name, text)
        status, dataset, said = imported("folder", *options)
        captions = {}
        for pair in [pair for split in dataset.splits for pair in dataset.pairs(split)] if dataset else []:
            captions.setdefault(str(Path(pair.image).relative_to(source)), []).append(" ".join(pair.tokens))
        return status, captions, said

    return run


def test_each_line_beside_a_photo_is_one_of_its_captions(read):
    texts = {
        "a.txt": "\ufeffA boy jumps, arms up.\r\n\r\nHe flies\r\n",
        "one/two/three/A.TXT": "photo, text, dog\nimage, caption",
        "b.v2.png.txt": "A cat",
        "cafe\u0301.txt": "A cup",
    }
    assert read(["a.jpg", "one/two/three/a.jpg", "b.v2.png", "b.v2.jpg", "caf\u00e9.jpg"], texts)[:2] == (
        0,
        {
            "a.jpg": ["A boy jumps , arms up .", "He flies"],
            "one/two/three/a.jpg": ["photo , text , dog", "image , caption"],
            "b.v2.png": ["A cat"],
            "caf\u00e9.jpg": ["A cup"],
        },
    )


def test_what_is_no_photos_caption_is_passed_over_and_said_so(read):
    texts = {"a.txt": "A dog", "README.txt": "Hello", "sub/a.txt": "Lost", "scores.csv": "x,y\n1,2", "a.json": "{}"}
    status, captions, said = read(["a.jpg", "b.jpg"], texts)
    assert (status, captions, "README" in said) == (0, {"a.jpg": ["A dog"]}, False)
    for part in ("1 file named after no photo: a.txt", "of these photos: scores.csv", "1 photo without a .txt"):
        assert part in said


@pytest.mark.parametrize(("other", "expected"), [("README.txt", 0), ("notes.txt", 3)])
def test_the_files_may_be_given_one_by_one(read, source, other, expected):
    texts = {"a.txt": "A boy jumps, arms up.", other: "Hello, you", "b.txt": "A cat", "more.txt": "c.jpg\tA bus"}
    options = [part for name in texts for part in ("--captions", source / name)]
    status, captions, said = read(["a.jpg", "b.jpg", "c.jpg"], texts, *options)
    assert captions == {"a.jpg": ["A boy jumps , arms up ."], "b.jpg": ["A cat"], "c.jpg": ["A bus"]}
    assert (status, f"{other} is named after no photo" in said) == (expected, bool(expected))


def test_a_folder_of_them_may_lie_apart_from_the_photos(read, imported, source):
    texts = {"texts/train/1.txt": "One", "texts/val/1.txt": "Two", "texts/test/1.txt": "Three"}
    status, _, said = read(["images/train/1.jpg", "images/val/1.jpg"], texts | {"texts/2.txt": "Four"})
    assert (status, "a folder of PHOTO.txt files" in said) == (1, True)
    status, captions, said = read([], {}, "--captions", source / "texts")
    assert (status, captions) == (3, {"images/train/1.jpg": ["One"], "images/val/1.jpg": ["Two"]})
    assert "test/1' could be" in said
    assert imported("folder", "--images", source / "images", source=source / "texts")[1].splits == ("train", "dev")


def test_two_folders_may_describe_the_same_photos(read, source):
    options = "--captions", source / "short", "--captions", source / "long"
    texts = {"short/a.txt": "A dog", "long/a.jpg.txt": "A wet dog"}
    assert read(["a.jpg"], texts, *options)[:2] == (0, {"a.jpg": ["A dog", "A wet dog"]})


def test_a_files_name_is_no_split(read):
    assert "splits are drawn" in read(["train.jpg", "test.jpg"], {"train.txt": "A train", "test.txt": "An exam"})[2]


@pytest.mark.parametrize("table", ["captions.csv", "a.txt"])
def test_a_table_comes_first_even_if_it_is_named_after_a_photo(read, source, table):
    status, captions, said = read(["a.jpg", "b.jpg"], {table: "a.jpg,Listed", "b.txt": "Beside"})
    assert (status, captions, f"Add `--captions {source}`" in said) == (0, {"a.jpg": ["Listed"]}, True)
    assert read([], {}, "--captions", source)[:2] == (0, {"b.jpg": ["Beside"]})


def test_a_file_that_cannot_be_used_is_listed(read, put):
    put("latin.txt", "").write_bytes(b"caf\xe9")
    texts = {"a.txt": "A dog", "empty.txt": " \n", "boxes.txt": "0 0.5 0.5 0.25 1\n", "two.txt": "Which?"}
    status, captions, said = read(["a.jpg", "empty.jpg", "boxes.jpg", "two.jpg", "two.png", "latin.jpg"], texts)
    assert (status, captions) == (3, {"a.jpg": ["A dog"]})
    for part in ("empty.txt is empty", "boxes.txt holds numbers", "be for two.jpg or two.png", "1: this is not UTF-8"):
        assert part in said


def test_a_detectors_labels_alone_are_refused(read):
    status, _, said = read(["a.jpg"], {"a.txt": "0 0.5 0.5 0.25 0.25", "classes.txt": "dog"})
    assert (status, "nothing to import. a.txt holds numbers" in said) == (1, True)
