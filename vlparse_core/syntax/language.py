"""Whether a caption is in a checkpoint's language, by its script and by the commonest words of a few languages.

A word that several languages share counts for each of them, and so decides nothing between them.
"""

from collections import Counter
from collections.abc import Sequence

import regex

from vlparse_core.progress import counted
from vlparse_core.structure.sentence import ENGLISH

_NAMES = {ENGLISH: "English", "fr": "French", "de": "German", "es": "Spanish", "it": "Italian", "pt": "Portuguese"}
_NAMES |= {"nl": "Dutch"}
_OTHER = ""  # Further languages in the Latin script, as one.
# Function words, and the nouns, verbs and colours of captions. English also has the words that it spells like these.
_WORDS = {
    ENGLISH: """a an the this that these those some its his her their my our your it he she they we i me you there and
        or but with without of in on at to by for from into onto over under near next behind above below through down up
        out off across along around against beside inside outside while as is are was were be been am has have had do
        does not no very who which two three four five six several many other another man men woman women boy girl child
        children kids people person dog dogs cat cats horse bird car cars bus train bike street road table plate bowl
        food water beach grass snow sky tree trees field park building room house city photo picture image red blue
        green yellow black white brown young old small little large big sitting standing wearing holding playing walking
        running riding sits stands runs holds plays made served topped fresh sign 's also bank bin cane chat come den
        die door dove hand hat kind met net per plus pour sea sin so son ten van war""",
    "fr": """un une des les le la du de au aux et ou est sont a ont dans sur sous avec sans pour par en à devant
        derrière près entre chez vers qui que ne pas il elle ils elles on nous je ce cette ces se son sa ses leur leurs
        mon ma y très plus été deux trois quatre plusieurs homme hommes femme femmes fille garçon enfant enfants gens
        personnes chien chiens chat chats cheval oiseau voiture vélo rue plage herbe neige ciel arbre arbres maison
        ville mer eau soleil fleurs table photo image rouge bleu bleue vert verte jaune noir noire blanc blanche jeune
        petit petite assis assise debout joue jouent mange dort marche regarde porte tient l' d' qu' c' n' s' j'""",
    "de": """ein eine einer einem einen eines der die das den dem des und oder ist sind hat haben war wird werden auf
        mit ohne in im an am aus bei beim von vom vor zu zum zur für über unter neben hinter durch um sich nicht er sie
        es ich wir man so also was sein seine seinem seinen ihr ihre ihrem ihren zwei drei vier fünf viele mehrere mann
        männer frau frauen junge jungen mädchen kind kinder leute menschen person personen hund hunde katze pferd vogel
        fahrrad straße strasse wiese schnee himmel baum haus stadt wasser tisch bild hand bank rot rote roter roten
        rotes blaue blauer blauen grüne gelbe schwarze schwarzer schwarzen weiße weißer weißen brauner kleine kleiner
        kleines große großer alte alter sitzt sitzen steht stehen spielt spielen läuft laufen rennt springt liegt hält
        trägt fährt schläft""",
    "es": """un una unos unas el la los las de del al y o es son está están hay en con sin por para sobre bajo a junto
        frente delante detrás entre que se su sus mi no me muy este esta mientras dos tres cuatro varios varias hombre
        hombres mujer mujeres niño niña niños chico chica gente personas perro perros gato gatos caballo pájaro coche
        bicicleta calle playa hierba césped nieve cielo árbol casa ciudad agua mesa parque pelota foto rojo roja azul
        verde amarillo negro negra blanco blanca joven pequeño pequeña sentado sentada corre corren corriendo juega
        juegan jugando come comiendo duerme durmiendo camina caminando lleva""",
    "it": """un uno una il lo la i gli le di del dello della dei degli delle a al allo alla ai da dal dalla in nel nello
        nella nei su sul sullo sulla sui con senza per tra sotto sopra davanti dietro vicino accanto e ed o è sono ha
        hanno sta che si non come dove suo sua mentre questo questa tre quattro alcuni uomo uomini donna donne bambino
        bambina bambini ragazzo ragazza ragazzi gente persone cane cani gatto gatti cavallo uccello macchina bicicletta
        strada spiaggia erba prato neve cielo albero casa città acqua tavolo foto rosso rossa blu verde giallo nero nera
        bianco bianca giovane piccolo piccola seduto seduta corre corrono gioca giocano mangia dorme cammina indossa l'
        un' c' dell' nell' sull' all'""",
    "pt": """um uma uns umas o a os as de do da dos das no na nos nas em num numa ao à pelo pela por para com sem sobre
        sob entre perto frente atrás e ou é são está estão há tem que se não seu sua enquanto este esta dois duas três
        quatro vários homem homens mulher mulheres menino menina criança crianças pessoa pessoas cachorro cachorros cão
        cães gato gatos cavalo pássaro carro bicicleta rua praia grama neve céu árvore casa cidade água mesa parque bola
        foto vermelho vermelha azul verde amarelo preto preta branco branca jovem pequeno pequena sentado sentada corre
        correndo brinca brincam brincando come comendo dorme dormindo andando""",
    "nl": """een de het en of is zijn was heeft hebben wordt op in met zonder van voor aan bij naar door over onder
        naast achter tussen uit te die dat dit deze er niet hij zij ze ik we haar hun terwijl twee drie vier vijf enkele
        man mannen vrouw vrouwen jongen jongens meisje meisjes kind kinderen mensen hond honden kat katten paard vogel
        fiets straat gras sneeuw lucht huis stad water tafel hand bank foto rode blauwe groene gele zwarte witte bruine
        jonge kleine grote oude zit zitten staat staan speelt spelen loopt lopen rent rennen springt ligt eet slaapt
        draagt rijdt""",
    _OTHER: """och og på med ett är som av til się jest przez oraz dwa dwie na w z ve bir ile için bu iki yang dengan
        sebuah seorang seekor sedang ja ovat egy és az este pe cu și một của trên đang con en i di""",
}
# English borrows these in names and dishes, as in "pico de gallo", so it takes several of them to tell.
_BORROWED = regex.compile(
    "a|à|e|o|y|i|de|del|della|des|di|du|da|do|dos|das|la|le|les|el|los|las|al|alla|au|aux|en|et|con|com|von|van|der|"
    "il|lo|sur|se|sa|ma|mi|na|os|er|es|im|su|te|ha|si|um|ai|w|z|ja|az|pe|cu|av|til|med|og|uno|mon|casa|mesa|mer|verde|"
    "blanc|blanco|blanca|bianco|bianca|noir|rouge|negro|nero|rojo|roja|rosso|rot|petit|petite|piccolo|alter|rode|rent|"
    "gras|vert|blu|rue|playa|maison|haus|tres|sans|sous|dem|hay|sob|ed|sta|vers|par|ton|l'|d'|"
    "dal|kat|yang|bleu|eau|agua|kinder|donna|est|elle|chez|chico|amarillo|azul|mann|vogel|zit|nos|num|ne|hun|soleil"
)
_WEAK, _STRONG = 1, 3
_EVIDENCE = {
    language: {word: _WEAK if language != ENGLISH and _BORROWED.fullmatch(word) else _STRONG for word in words.split()}
    for language, words in _WORDS.items()
}
_EVIDENCE[ENGLISH] |= dict.fromkeys(("a", "i"), 2 * _WEAK)  # They open Portuguese and Italian captions too.
_LANGUAGES_OF = {
    word: [(language, own[word]) for language, own in _EVIDENCE.items() if word in own]
    for words in _EVIDENCE.values()
    for word in words
}
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)
_UNBORROWED_LETTER = regex.compile(r"[\p{Latin}--[a-zàáâçèéêëíîïñóôöúûüō]]", regex.VERSION1)
_ELISION = regex.compile(r"(\p{L}+')\p{L}{2}")


class LanguageWarning(UserWarning):
    """A caption was parsed with a checkpoint of another language."""


def is_foreign(tokens: Sequence[str], language: str) -> bool:
    """Whether a caption is clearly not in the language. Of a language that has no list here, only English is told."""
    language = _code(language)
    if not (text := "".join(tokens)).isascii() and language in _NAMES and _is_in_another_script(text):
        return True
    evidence = _evidence(tokens)
    if language not in _NAMES:
        return evidence.pop(ENGLISH, 0) >= _STRONG + _WEAK + max(evidence.values(), default=0)
    own = evidence.pop(language, 0)
    other = max(evidence.values(), default=0)
    return other >= _STRONG and other > 1.25 * own


def seeming_language(captions: Sequence[Sequence[str]], declared: str) -> str | None:
    """The language that most captions look like: the `declared` one unless they are foreign to it. None is unknown."""

    def fits(language: str) -> bool:
        return 2 * sum(is_foreign(tokens, language) for tokens in captions) <= len(captions)

    if fits(declared):
        return declared
    best = sum(map(_evidence, captions), Counter[str]()).most_common(1)
    return next((language for language, _ in best if language in _NAMES and fits(language)), None)


def language_name(language: str) -> str:
    """The language's name in English, or else its code in quotes."""
    return _NAMES.get(_code(language), repr(language))


def language_warning(language: str, captions: int = 1, among: int = 1) -> str:
    """What to tell a user who gave so many foreign `captions`."""
    name = language_name(language)
    if among == 1:
        return f"The caption does not look like {name}. This checkpoint reads {name}, so the parse may mean little."
    looks, whose = ("does", "that parse") if captions == 1 else ("do", "those parses")
    count = f"{captions:,} of {counted(among, 'caption')}"
    return f"{count} {looks} not look like {name}. This checkpoint reads {name}, so {whose} may mean little."


def _code(language: str) -> str:
    """The language without its region: `pt` for `pt-BR`."""
    return language.lower().replace("_", "-").partition("-")[0]


def _is_in_another_script(text: str) -> bool:
    return 2 * len(_NOT_LATIN.findall(text)) > sum(map(str.isalpha, text))


def _evidence(tokens: Sequence[str]) -> Counter[str]:
    """Each language's evidence. An acronym is none, and nor is a borrowed word before a name: "Arc de Triomphe"."""
    evidence = Counter[str]()
    is_before_name, has_lower_case = False, not "".join(tokens).isupper()
    for token in reversed(tokens):
        if has_lower_case and len(token) > 1 and token.isupper():
            continue
        word = token.lower().replace("’", "'")
        if "'" in word and (elision := _ELISION.match(word)):
            word = elision[1]
        if languages := _LANGUAGES_OF.get(word):
            for language, weight in languages:
                if (
                    weight > _WEAK or not is_before_name or language in (ENGLISH, "de")
                ):  # German's nouns look like names.
                    evidence[language] += weight
            is_before_name &= max(weight for _, weight in languages) == _WEAK
            continue
        is_before_name = token.istitle()
        if word.endswith(("ing", "ed")):
            evidence[ENGLISH] += _WEAK
        elif not word.isascii() and _UNBORROWED_LETTER.search(word):
            evidence.update(dict.fromkeys(_WORDS.keys() - {ENGLISH}, 2 * _WEAK))
    return evidence
