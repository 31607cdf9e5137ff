import random

from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.formats.vlparse_json import by_photo
from vlparse_core.structure import Box, JointParse, Scene, SceneObject


def caption(name, image):
    return JointParse(id=name, image=image, tokens=("Hi",), heads=(0,))


def test_captions_that_lie_apart_join_their_photo_and_its_scene():
    parses = [caption(1, "x/b.jpg"), caption(2, "x/a.jpg"), caption(3, None), caption("4", "x/b.jpg")]
    scene = Scene("x/a.jpg", (SceneObject("1", "dog", Box(0, 0, 5, 5)),))
    assert list(by_photo(iter(parses), iter([Scene("x/unseen.jpg", ()), scene]))) == [
        ("b", Scene("x/b.jpg", ()), [parses[0], parses[3]]),
        ("a", scene, [parses[1]]),
    ]


def test_ids_are_those_that_the_photos_get_when_named_all_at_once():
    chance, names = random.Random(0), ["a.jpg", "a.png", "a.jpg.png", "b.jpg", "\u00e9.jpg", "e\u0301.png", "a", ".a"]
    for _ in range(100):
        images = ["/".join([*chance.choices("xy", k=chance.randrange(3)), chance.choice(names)]) for _ in range(6)]
        groups = by_photo(caption(None, image) for image in images)
        assert {scene.image: name for name, scene, _ in groups} == photo_ids(images)
