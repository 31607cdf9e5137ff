"""A folder of photos, with files of captions or a `.txt` for each photo."""

from collections import Counter
from pathlib import Path

import pytest

from vlparse_core.datasets.splits import draw_splits


def by_split(dataset):
    return {split: [" ".join(pair.tokens) for pair in dataset.pairs(split)] for split in dataset.splits}


def photos_by_split(dataset):
    return {split: {Path(pair.image).name for pair in dataset.pairs(split)} for split in dataset.splits}


def test_splits_are_drawn_by_photo_and_seed_whatever_the_order_of_rows(imported, put):
    rows = [f"{put(f'{n}.png', (2, 2)).name},Caption {k}" for n in range(20) for k in range(2)]
    put("captions.csv", "\n".join(["image,caption", *rows]))
    status, dataset, said = imported("folder")
    first = photos_by_split(dataset)
    assert (status, {split: len(names) for split, names in first.items()}) == (0, {"train": 16, "dev": 2, "test": 2})
    assert "drawn by photo, 80/10/10, with seed 0" in said
    put("captions.csv", "\n".join(["image,caption", *reversed(rows)]))
    assert photos_by_split(imported("folder")[1]) == first
    assert photos_by_split(imported("folder", "--seed", 1)[1]) != first
    assert [len(names) for names in photos_by_split(imported("folder", "--split", "0/25/75")[1]).values()] == [5, 15]


@pytest.mark.parametrize(
    ("photos", "counts"),
    [(1, {"train": 1}), (2, {"train": 1, "dev": 1}), (3, {"train": 1, "dev": 1, "test": 1})],
)
def test_a_few_photos_fill_train_first(photos, counts):
    assert Counter(draw_splits([str(n) for n in range(photos)], (80, 10, 10), 0).values()) == counts


@pytest.mark.parametrize(
    "files",
    [
        {"captions.csv": "image,caption,split\ntrain/1.jpg,One,Training\nval/1.jpg,Two,\nval/1.jpg,Three,val"},
        {"captions.csv": "image,caption\ntrain/1.jpg,One\nval\\1.JPG,Two\n./val/1,Three", "README.txt": "Hello"},
        {"train.tsv": "train/1.jpg\tOne", "valid.tsv": "val/1.jpg\tTwo\nval/1.jpg\tThree"},
        {
            "train/metadata.csv": "file_name,text\n1.jpg,One",
            "val/metadata.jsonl": '{"file_name": "1.jpg", "text": ["Two", "Three"]}',
        },
    ],
)
def test_splits_come_from_a_column_the_files_or_the_folders(imported, put, files):
    paths = [str(put(f"{folder}/1.jpg")) for folder in ("train", "val")]
    for name, text in files.items():
        put(name, text)
    status, dataset, _ = imported("folder")
    assert (status, by_split(dataset), dataset.note) == (0, {"train": ["One"], "dev": ["Two", "Three"]}, "")
    assert [dataset.pairs(split)[0].image for split in dataset.splits] == paths
    assert [pair.id for pair in dataset.pairs("dev")] == ["val/1.jpg#0", "val/1.jpg#1"]


def test_a_photo_never_lies_in_two_splits(imported, put):
    put("a.jpg"), put("b.jpg")
    put("captions.csv", "image,caption,split\na.jpg,One,test\na.jpg,Two,train\nb.jpg,Three,../up")
    status, dataset, said = imported("folder")
    assert (status, by_split(dataset)) == (3, {"train": ["Three"], "test": ["One", "Two"]})
    assert "a is in test and train, and went to test" in said
    assert "line 4: '../up' cannot name a split" in said


@pytest.mark.parametrize(("second", "ids"), [("y", ["x", "y"]), ("x", ["007#0", "007#1"]), ("", ["007#0", "007#1"])])
def test_ids_are_kept_if_every_caption_has_its_own(imported, put, second, ids):
    put("007.jpg")
    put("captions.csv", f"id,photo,caption\nx,7,One\n{second},007,Two")
    assert [pair.id for pair in imported("folder")[1].pairs("train")] == ids


def test_bad_rows_are_listed_and_the_others_kept(imported, put):
    put("a.jpg")
    texts = ['"' + "word " * 251 + '"', '""', r'"Half \ud83d"', '"Fine"']
    lines = [f'{{"image": "a.jpg", "text": {text}}}' for text in texts]
    put("captions.jsonl", "\n".join([*lines, '{"image": "b.jpg", "text": "Lost"}']))
    status, dataset, said = imported("folder")
    assert (status, [(pair.id, pair.tokens) for pair in dataset.pairs("train")]) == (3, [("a#3", ("Fine",))])
    for part in ("line 1: The caption has 251", "line 2: The caption is empty", "line 3: The caption holds", "'b.jpg'"):
        assert part in said


def test_a_dataset_inside_the_source_is_not_taken_for_captions(imported, put):
    output = put("a.jpg").with_name("dataset")
    put("captions.csv", "a.jpg,One")
    imported("folder", output=output)
    put("dataset/gold/train.jsonl", '{"image": "a.jpg", "tokens": ["Other"]}')
    assert by_split(imported("folder", output=output)[1]) == {"train": ["One"]}


def test_columns_with_other_names_can_be_named(imported, put):
    put("a.jpg")
    put("liste.csv", "Bild;Beschreibung\na.jpg;Ein Hund")
    status, _, said = imported("folder")
    assert (status, "among 'Bild', 'Beschreibung'" in said) == (1, True)
    _, dataset, _ = imported("folder", "--photo-column", "bild", "--caption-column", "Beschreibung")
    assert by_split(dataset) == {"train": ["Ein Hund"]}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, (), "has no CSV"),
        ({"a.csv": "a.jpg,One", "b.csv": "a.jpg,Two"}, (), "Choose with --captions"),
        ({"a.csv": "b.jpg,One"}, (), "Found none of the photos"),
        ({"a.csv": "image,caption\n"}, (), "has no captions"),
        ({"a.csv": "image,caption\na.jpg,"}, (), "nothing to import"),
        ({"a.xlsx": "PK"}, (), "Save it as CSV"),
        ({"a.csv": "a.jpg,One"}, ("--split", "80/10/20"), "add up to 100"),
    ],
)
def test_a_refusal_names_the_mend_and_writes_nothing(imported, put, tmp_path, files, options, message):
    put("a.jpg")
    for name, text in files.items():
        put(name, text)
    status, _, said = imported("folder", *options)
    assert (status, (tmp_path / "dataset").exists()) == (1, False)
    assert message in said


def test_label_studios_table_finds_the_photos_that_were_uploaded(imported, put):
    put("my dog.jpg"), put("1.jpg")
    row = '7,1,"{""text"": [""A dog"", ""A pet""]}",/data/upload/1/0a1b2c3d-my_dog.jpg,1'
    put("project-1.csv", f"annotation_id,annotator,caption,captioning,id\n{row}")
    status, dataset, _ = imported("folder")
    assert (status, by_split(dataset)) == (0, {"train": ["A dog", "A pet"]})
    assert photos_by_split(dataset) == {"train": {"my dog.jpg"}}


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("/corpus/train/1.jpg", "/corpus/val/1.jpg", ["Second"]),
        ("/corpus/a/1.jpg", "/corpus/b/1.jpg", []),
        ("/data/upload/1/0a1b2c3d-1.jpg", "/data/upload/1/ffffffff-1.jpg", []),
        ("/home/anna/val/1.jpg", "/home/ben/val/1.jpg", ["First", "Second"]),
        ("/corpus/a/1.jpg", "C:\\b\\1.jpg", ["First", "Second"]),
        ("https://photos.example/1.jpg?key=a", "https://photos.example/1.jpg?key=b", ["First", "Second"]),
    ],
)
def test_two_photos_of_another_machine_do_not_become_one(imported, put, first, second, kept):
    put("val/1.jpg"), put("2.jpg")
    put("captions.csv", f"{first},First\n{second},Second\n2.jpg,Other")
    _, dataset, said = imported("folder", "--split", "dev")
    assert (by_split(dataset)["dev"], said.count("name two photos")) == ([*kept, "Other"], 2 - len(kept))


def test_a_relative_path_with_other_folders_is_refused_with_the_photo_that_it_may_mean(imported, put):
    photo, _ = put("photos/a.jpg"), put("captions.csv", "images/a.jpg,One")
    status, _, said = imported("folder")
    assert (status, f"If it is {photo}, correct the folders" in said) == (1, True)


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
