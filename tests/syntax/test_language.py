import csv

import pytest

from tests.formats.reading import read_parses
from vlparse_core.syntax.language import is_foreign
from vlparse_core.syntax.tokeniser import tokenise

FOREIGN = {
    "fr": ["Un chien court.", "Le chat dort", "L'homme lit un journal", "Des fleurs dans un vase", "UNE VACHE AU PRÉ"],
    "de": ["Ein Hund rennt.", "Zwei Kühe", "Frau mit Hut", "Der Zug hält am Bahnhof", "Kinder spielen Fußball"],
    "es": ["Un perro corre.", "Perro negro", "La niña come helado", "Dos barcos en el puerto", "Una taza de café"],
    "it": ["Un cane corre.", "Il gatto dorme", "Due barche nel porto", "Una tazza di caffè", "I bambini giocano"],
    "pt": ["Um cachorro corre.", "A menina sorri", "Dois barcos no porto", "Uma xícara de café", "O gato dorme"],
    "nl": ["Een hond rent.", "De kat slaapt", "Twee boten in de haven", "Een man op een bank", "Meisje met hoed"],
    "other": [
        "Собака бежит",
        "一只狗在跑",
        "كلب يركض",
        "Ένας σκύλος",
        "En hund springer på gräset",
        "Bir köpek koşuyor",
    ],
}
ENGLISH = [
    "A dog",
    "Axolotl",
    "Pico de gallo",
    "Chili con carne",
    "Crème brûlée",
    "Pie à la mode",
    "Chicken cordon bleu",
    "Tacos al pastor, agua fresca",
    "Arc de Triomphe",
    "Día de los Muertos parade",
    "Ludwig van der Berg",
    "MIT campus",
    "Kit Kat wrapper",
    "Pour over coffee",
    "Die cast van",
    "A sign that says 出口",
    "A poster for Les Misérables on a wall",
    "😍 123",
]


@pytest.mark.parametrize("language", FOREIGN)
def test_short_captions_are_foreign_to_english_and_not_to_their_own_language(language):
    for tokens in map(tokenise, FOREIGN[language]):
        assert is_foreign(tokens, "en"), tokens
        assert not is_foreign(tokens, language), tokens


@pytest.mark.parametrize("caption", ENGLISH)
def test_rare_words_names_and_dishes_are_english(caption):
    assert not is_foreign(tokenise(caption), "en")


@pytest.mark.parametrize("language", ["fr", "pt-BR", "ru"])
def test_english_is_foreign_to_other_checkpoints(language):
    assert is_foreign(tokenise("A dog runs on the beach."), language)


def share(captions, language):
    return sum(is_foreign(tokens, language) for tokens in captions) / len(captions)


def column(path, delimiter):
    with path.open(encoding="utf-8", newline="") as file:
        return [tokenise(row["caption"]) for row in csv.DictReader(file, delimiter=delimiter)]


@pytest.mark.slow
def test_real_captions_are_told_apart(data):
    german = column(data / "flickr_german/captions.tsv", "\t")
    french, flickr, coco = (
        [parse.tokens for parse in read_parses(data / name)]
        for name in ("ud/fr_sequoia-ud-dev.conllu", "flickr/dev.conllu", "coco_trees/dev.conllx")
    )
    assert share(german, "en") >= 0.99 and share(german, "de") <= 0.005
    assert share(french, "en") >= 0.85 and share(french, "fr") <= 0.01
    for english in (flickr, coco, column(data / "factual/train.csv", ",")):
        assert share(english, "en") <= 0.0005 and share(english, "fr") >= 0.97
