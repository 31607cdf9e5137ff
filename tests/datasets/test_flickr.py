import pytest
from PIL import Image

from vlparse_core import VlparseError
from vlparse_core.datasets.flickr import import_flickr
from vlparse_core.structure import Alignment, Box, NodeType

BOXES = """<annotation>
<object><name>1</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>4</xmax><ymax>4</ymax></bndbox></object>
<object><name>1</name><name>2</name><bndbox><xmin>5</xmin><ymin>3</ymin><xmax>8</xmax><ymax>6</ymax></bndbox></object>
<object><name>3</name><nobndbox>1</nobndbox></object></annotation>"""


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if name.lower().endswith(".jpg"):
            Image.new("RGB", (8, 6)).save(folder / name)
        else:
            (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture
def entities(tmp_path):
    sentence = "[/EN#1/people A group of men] near [/EN#2/other a car] in [/EN#3/scene town] .\n"
    files = {"Sentences/7.txt": sentence, "Annotations/7.xml": BOXES, "val.txt": "7\n", "flickr30k-images/7.jpg": ""}
    return lay_out(tmp_path, files)


def test_flickr8k_layout(tmp_path):
    files = {
        "Flickr8k_text/Flickr8k.token.txt": "a_1.jpg#0\tA dog's ball.\r\n\r\nb_2.jpg#0\tA cat .\r\nc.jpg.1#0\tLost\r\n",
        "Flickr8k_text/Flickr8k.lemma.token.txt": "a_1.jpg#0\tA lemma\n",
        "Flickr8k_text/Flickr_8k.trainImages.txt": "a_1.jpg\nc.jpg.1\n",
        "Flickr8k_text/Flickr_8k.testImages.txt": "b_2.jpg\n",
        "Flicker8k_Dataset/a_1.jpg": "",
        "Flicker8k_Dataset/b_2.JPG": "",
    }
    imported = import_flickr(lay_out(tmp_path, files))
    assert {split: [(pair.id, pair.tokens) for pair in pairs] for split, pairs in imported.pairs.items()} == {
        "train": [("a_1#0", ("A", "dog", "'s", "ball", "."))],
        "test": [("b_2#0", ("A", "cat", "."))],
    }
    assert imported.left_out == ["c.jpg.1#0: its photo is missing."]


@pytest.mark.parametrize(
    "text",
    [
        '7.jpg#0\t"Stop" , he says "now"\n',
        'Captions, March\n\nimage\tcaption\n7.jpg#0\t"""Stop"" , he says ""now"""\t\n',
        'image,caption\r\n"7.jpg#0","""Stop"" , he says ""now"""\r\n,\r\n',
    ],
)
def test_a_token_file_saved_by_a_spreadsheet_reads_like_a_clean_one(tmp_path, text):
    (pair,) = import_flickr(lay_out(tmp_path, {"a.token.txt": text, "7.jpg": ""})).pairs["train"]
    assert " ".join(pair.tokens) == '" Stop " , he says " now "'


def test_a_boxed_phrase_aligns_its_last_word_to_the_union_of_its_boxes(entities):
    (gold,) = import_flickr(entities).gold["dev"]
    assert {token: aligned for token, aligned in zip(gold.tokens, gold.alignments, strict=True) if aligned} == {
        "men": Alignment(NodeType.OBJECT, (Box(0, 0, 8, 6),)),
        "car": Alignment(NodeType.OBJECT, (Box(4, 2, 8, 6),)),
    }


def test_a_reference_tree_picks_the_head_noun(entities):
    rows = zip(["A", "group", "of", "men", "near", "a", "car", "in", "town", "."], "2023275782", strict=True)
    tree = "".join(f"{n}\t{word}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for n, (word, head) in enumerate(rows, 1))
    (gold,) = import_flickr(lay_out(entities, {"dev.conllu": f"# sent_id = 7#0\n{tree}"})).gold["dev"]
    assert [node.label for node in gold.scene_graph] == ["group", "car"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"Sentences/7.txt": "[/EN#1/people A man runs"}, "7.txt, line 1: .* no closing"),
        ({"val.txt": "8"}, "split lists .* name none"),
    ],
)
def test_a_fault_names_its_file(entities, files, message):
    with pytest.raises(VlparseError, match=message):
        import_flickr(lay_out(entities, files))


@pytest.mark.parametrize(
    ("files", "message", "captions", "with_gold"),
    [
        ({"Annotations/7.xml": "<annotation>"}, "7.xml is not well-formed", ["7#0"], 0),
        ({"a.token.txt": "nonsense.jpg\n7.jpg#1\tA dog"}, "a.token.txt, line 1: expected", ["7#1", "7#0"], 1),
        ({"a.token.txt": "7.jpg#1\tA dog\ta remark"}, "a.token.txt, line 1: expected two columns", ["7#0"], 1),
        ({"Sentences/7.txt": "[/EN#1/people Men\n[/EN#2/other Cars]"}, "7.txt, line 1: The phrase", ["7#1"], 1),
        ({"a.conllu": "# sent_id = 7#0\n1\tA\t_\t_\t_\t_\t1"}, "a.conllu, line 2: The heads form a", ["7#0"], 1),
        ({"a.conllu": "# sent_id = 7#0\n1\tA\t_\t_\t_\t_\t0"}, "The tree of 7#0 has other tokens", ["7#0"], 1),
    ],
)
def test_a_bad_line_tree_or_file_of_boxes_is_listed_and_the_rest_kept(
    imported, entities, files, message, captions, with_gold
):
    status, dataset, said = imported("flickr", source=lay_out(entities, files))
    assert (status, [pair.id for pair in dataset.pairs("dev")], len(dataset.gold("dev"))) == (3, captions, with_gold)
    assert message in said


def test_a_typed_tree_gives_attribute_and_relationship_gold(entities):
    sentence = "[/EN#1/people Two tall men] stand near [/EN#2/other a car] in [/EN#3/scene old town]\n"
    words = """Two/CD/3/nummod tall/JJ/3/amod men/NNS/4/nsubj stand/VBP/0/ROOT near/IN/4/prep a/DT/7/det car/NN/5/pobj
        in/IN/4/prep old/JJ/10/amod town/NN/8/pobj"""
    rows = (
        "{}\t{}\t_\t_\t{}\t_\t{}\t{}\t_\t_\n".format(n, *word.split("/")) for n, word in enumerate(words.split(), 1)
    )
    files = {"Sentences/7.txt": sentence, "dev.conllu": f"# sent_id = 7#0\n{''.join(rows)}"}
    imported = import_flickr(lay_out(entities, files))
    (gold,), men, car = imported.gold["dev"], Box(0, 0, 8, 6), Box(4, 2, 8, 6)
    assert {token: aligned for token, aligned in zip(gold.tokens, gold.alignments, strict=True) if aligned} == {
        "tall": Alignment(NodeType.ATTRIBUTE, (men,)),
        "men": Alignment(NodeType.OBJECT, (men,)),
        "near": Alignment(NodeType.RELATIONSHIP, (men, car)),
        "car": Alignment(NodeType.OBJECT, (car,)),
    }
    assert (len(gold.first_order), len(gold.second_order)) == (3, 1)
    assert [(phrase.categories, len(phrase.boxes)) for phrase in gold.boxed_phrases] == [
        (("people",), 2),
        (("other",), 1),
    ]
    assert "rule-derived" in imported.note


KAGGLE = "image_name| comment_number| comment\n1.jpg| 0| A boy , in red .\n2.jpg| 0| A cat .\n2.jpg| 1   A mat .\n"


@pytest.mark.parametrize(
    "files",
    [
        {"results.csv": KAGGLE},
        {"results.csv": KAGGLE, "images/results.csv": KAGGLE, "images/again/1.jpg": "", "images/again/2.jpg": ""},
        {"captions.txt": 'image,caption\n1.jpg,"A boy , in red ."\n2.jpg,A cat .\n2.jpg,A mat .\n'},
    ],
)
@pytest.mark.parametrize("names_the_file", [False, True])
def test_kaggles_tables_give_what_a_token_file_does(tmp_path, files, names_the_file):
    lay_out(tmp_path, {"images/1.jpg": "", "images/2.jpg": "", "train.txt": "1", "val.txt": "2"} | files)
    imported = import_flickr(tmp_path / next(iter(files)) if names_the_file else tmp_path)
    assert {split: [(one.id, " ".join(one.tokens)) for one in own] for split, own in imported.pairs.items()} == {
        "train": [("1#0", "A boy , in red .")],
        "dev": [("2#0", "A cat ."), ("2#1", "A mat .")],
    }
    assert imported.left_out == []


def test_two_different_photos_of_one_id_are_listed(tmp_path):
    lay_out(tmp_path, {"results.csv": KAGGLE, "images/1.jpg": "", "images/2.jpg": "", "small/2.jpg": ""})
    Image.new("RGB", (4, 3)).save(tmp_path / "small/2.jpg")
    imported = import_flickr(tmp_path)
    assert [pair.id for pair in imported.pairs["train"]] == ["1#0"]
    assert ["The photo '2' could be" in problem for problem in imported.left_out] == [True]
    assert len(import_flickr(tmp_path, tmp_path / "images").pairs["train"]) == 3


@pytest.mark.parametrize("odd", range(5))
def test_any_file_may_spell_an_id_in_the_other_unicode_form(tmp_path, odd):
    sentences, boxes, listed, photo, tree = ("cafe\u0301" if n == odd else "caf\u00e9" for n in range(5))
    files = {f"Sentences/{sentences}.txt": "[/EN#1/people Men]", f"Annotations/{boxes}.xml": BOXES, "val.txt": listed}
    files |= {f"{photo}.jpg": "", "a.conllu": f"# sent_id = {tree}#0\n1\tMen\t_\t_\t_\t_\t0\t_\t_\t_\n"}
    imported = import_flickr(lay_out(tmp_path, files))
    (pair,), (gold,) = imported.pairs["dev"], imported.gold["dev"]
    assert (gold.id, gold.heads, gold.scene_graph[0].box) == (pair.id, (0,), Box(0, 0, 8, 6))
