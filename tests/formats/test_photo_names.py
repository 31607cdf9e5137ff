import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.photo_names import PhotoFolders, photo_ids

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


@pytest.fixture
def find(tmp_path):
    def run(name, *files):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).touch()
        found = PhotoFolders([tmp_path]).find(name)
        return found and found.removeprefix(f"{tmp_path}/")

    return run


@pytest.mark.parametrize(
    "name",
    [
        "/scratch/anna/corpus/day one/my dog.jpg",
        "$SCRATCH/day one/my dog.jpg",
        "anna@cluster.example:/corpus/day one/my dog.jpg",
        "C:\\Users\\Anna\\Day One\\My Dog.JPG",
        "%USERPROFILE%\\day one\\my dog.jpg",
        "\\\\server\\share\\day one\\my dog.jpg",
        "file:///C:/Users/Anna/day%20one/my%20dog.jpg",
        "https://photos.example/day%20one/my%20dog.jpg?signature=a/7#top",
        "s3://bucket/day one/my dog.jpg",
        "gs://bucket/day%20one/my%20dog.jpg",
        "day%20one/my%20dog.jpg",
        "/data/local-files/?d=corpus/day%20one/my%20dog.jpg",
        "/data/local-files/?d=day+one%5Cmy+dog.jpg",
        "https://labels.example/data/local-files/?d=day%20one%2Fmy%20dog.jpg",
    ],
)
def test_another_machines_path_finds_the_photo_whose_folder_it_names(find, name):
    assert find(name, "day one/my dog.jpg", "day two/my dog.jpg", "7.jpg") == "day one/my dog.jpg"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("/data/upload/1/0a1b2c3d-dog.jpg", "pets/dog.jpg"),
        ("upload/12/0a1b2c3d-my_dog_1.jpg", "my dog (1).jpg"),
        ("https://labels.example/data/upload/1/0a1b2c3d-caf%C3%A9.jpg", f"{DECOMPOSED}.jpg"),
        ("/data/upload/1/0a1b2c3d-cafe.jpg", f"{DECOMPOSED}.jpg"),
        ("C:\\label-studio\\media\\upload\\1\\0a1b2c3d-dog.jpg", "dog.jpg"),
    ],
)
def test_an_upload_to_label_studio_finds_the_photo_that_was_uploaded(find, name, file):
    assert find(name, file, "other.jpg") == file


@pytest.mark.parametrize(
    ("name", "file", "other"),
    [
        ("/data/upload/1/0a1b2c3d-dog.jpg", "0a1b2c3d-dog.jpg", "dog.jpg"),
        ("a%20b.jpg", "a%20b.jpg", "a b.jpg"),
        ("s3://bucket/dog #2?.jpg", "dog #2?.jpg", "dog .jpg"),
        (f"{DECOMPOSED}.jpg", f"{DECOMPOSED}.jpg", f"{COMPOSED}.jpg"),
    ],
)
def test_a_file_that_has_the_very_name_comes_first(find, name, file, other):
    assert find(name, file, other) == file


@pytest.mark.parametrize("name", ["20240101-dog.jpg", "cats/dog.jpg", "https://photos.example/a.jpg?next=/dog.jpg"])
def test_a_name_that_only_resembles_a_photos_finds_none(find, name):
    assert find(name, "dogs/dog.jpg") is None


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("/corpus/dog.jpg", ("a/dog.jpg", "b/dog.jpg")),
        ("/data/upload/1/0a1b2c3d-dog.jpg", ("dog.jpg", "1/dog.jpg")),
        ("/data/upload/1/0a1b2c3d-my_dog.jpg", ("my dog.jpg", "my_dog.jpg")),
        (f"{COMPOSED}.jpg", (f"a/{COMPOSED}.jpg", f"b/{DECOMPOSED}.jpg")),
    ],
)
def test_of_photos_that_fit_equally_none_is_chosen(find, name, files):
    with pytest.raises(VlparseError, match="could be"):
        find(name, *files)


@pytest.mark.parametrize(("stated", "on_disk"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_folders_and_files_are_found_in_either_unicode_form(find, stated, on_disk):
    file = f"{on_disk}/{on_disk}.jpg"
    assert find(f"{stated}/{stated}.jpg", file, f"old/{file}") == file


def test_photos_whose_names_differ_only_in_form_get_ids_that_differ_in_more():
    images = [f"/a/{COMPOSED}.jpg", f"/b/{DECOMPOSED}.jpg"]
    assert list(photo_ids(images).values()) == [image[1:] for image in images]
