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
