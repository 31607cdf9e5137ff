"""The words that the chunk rules know. Checkpoints' trees rest on them, so they are kept apart from the graphs'."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("be am is are was were been being 's 're 'm")
DO = _words("do does did")
HAVE = _words("has have had having 've")
GET = _words("get gets getting got")
POSSESSIVES = _words("its his her their")
SUBORDINATORS = _words("while whilst if although though whether that whereas unless")
BEFORE_CLAUSE = _words("as because after before until since so")  # Prepositions, unless a subject and verb follow.
BEFORE_GERUND = _words("after before by for from without while whilst as about")
OPENERS = _words("next close away out ahead together full high deep far because instead adjacent due")  # "next to"
DIRECTIONS = _words("into onto through across down up off toward towards to along past around out")
DESCRIBING = _words("with without for")  # The prepositions that most often say what a thing is like.
PLACES = _words("front top middle side edge back end bottom left right center centre")
COLLECTIVES = _words("group couple bunch pair lot number crowd herd variety lots")
SHADES = _words("light dark bright pale neon hot navy deep lime")
COLOURS = _words("black white red green blue yellow orange pink purple brown gray grey tan")
AFTER_ADJECTIVE = _words("colored coloured looking haired shirted skinned shaped sized sleeved faced")
# The verbs below are given by how their forms begin.
SMALL_CLAUSE_VERBS = ("watch", "help", "let", "see", "mak")
# Verbs of having, showing and perceiving, which name no act that could have a place or an instrument.
STATIVE_VERBS = (*HAVE, "contain", "featur", "includ", "show", "display", "depict", "watch", "see", "observ", "admir")
STATIVE_VERBS += ("enjoy", "overlook", "surround", "face", "facing", "await", "photograph", "view", "examin")
