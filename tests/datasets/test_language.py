"""A dataset of any layout declares its language."""

from PIL import Image

from vlparse_core.store.dataset import Dataset


def test_a_folder_of_photos_takes_a_language_and_needs_no_tags(vlparse, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    (tmp_path / "captions.csv").write_text("image,caption\na.png,Ein Hund läuft über die Straße.\n", encoding="utf-8")
    vlparse("data", "folder", tmp_path, "--language", "de-AT", "--split", "dev", "--output", tmp_path / "out")
    dataset = Dataset.open(tmp_path / "out")
    (pair,) = dataset.pairs("dev")
    assert (dataset.language, pair.tokens[-2], pair.tags) == ("de", "Straße", None)
