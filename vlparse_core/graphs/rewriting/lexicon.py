"""The English words that rules name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words("be am is are was were been being 's 're 'm")
NEGATIONS = _words("not n't never")
RELATIVES = _words("who whom which that")
# Words that point at the scene and name nothing in it, as in "this is a park".
POINTERS = _words("this that these those it there here")
COLOURS = _words("""
    beige black blond blonde blue bronze brown cream gold gray green grey maroon navy orange pink purple red silver tan
    teal turquoise white yellow""")
SHADES = _words("light dark pale navy neon lime")
# Nouns that say what a thing is made of or looks like, and so are attributes before another noun.
MATERIALS = _words("""
    adult aluminum baby bamboo brass brick cardboard cement ceramic chocolate chrome cloth concrete copper denim dirt
    female glass granite gravel iron leather male marble metal plaid plastic porcelain rock round rubber square steel
    stone straw tile toy wicker wire wood wooden wool""")
# Adjectives and participles that are part of a name, as in "parking meter" and "left hand".
NAME_MODIFIERS = _words("""
    back bathing cutting dining french front left light living parking polar rear remote right teddy tennis""")
NAMES = frozenset({"hot dog", "hot dogs", "wet suit"})
# Nouns with a preposition before and "of" after, as in "in front of".
PLACES = _words("back bottom center centre corner edge end front left middle rear right side sides top")
# Words that come before another preposition, as in "next to".
PREPOSITION_OPENERS = _words("across adjacent ahead away close full inside near next off opposite out outside")
# Nouns before "of", where the thing meant is what follows.
PORTIONS = _words("part patch patches piece pieces slice slices")
COLLECTIVES = PORTIONS | _words("""
    amount assortment batch body bouquet bunch bunches cluster collection couple crowd dozens flock game group groups
    herd kind line lot lots number pack pair pairs pile piles row rows series set stack stacks team trio type
    variety""")
# Verbs in -ing that a parser may take for nouns, with their base forms.
ACTIVITIES = {f"{verb}ing": verb for verb in _words("eat fly hang lay lean play rest ski sleep stand surf talk walk")}
ACTIVITIES |= {"skateboarding": "skateboard", "snowboarding": "snowboard", "swimming": "swim", "sitting": "sit"}
ACTIVITIES |= {"grazing": "graze", "riding": "ride", "running": "run", "skating": "skate", "driving": "drive"}
ACTIVITIES |= {"swinging": "swing"}
# Nouns in -ing that a parser may take for verbs.
THINGS_IN_ING = _words("awning building ceiling icing lettering painting railing topping writing")
# Participles whose "by" says where, and not by whom.
PLACEMENT_PARTICIPLES = _words("docked gathered located parked perched placed planted seated set stopped")
QUANTIFIERS = _words("few many multiple numerous other several various")
CLOTHES = _words("""
    apron bikini blouse boots cap clothes clothing coat costume dress glasses gloves goggles hat helmet hoodie jacket
    jeans jersey outfit pants robe shirt shoes shorts skirt suit sunglasses sweater sweatshirt t-shirt uniform vest
    wetsuit""")
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERS = {name: str(number) for number, name in enumerate(_NUMBERS, 2)}
