"""The English words that rules name. The frozen gold rests on the lists that are called pinned."""

from vlparse_core.graphs.inflection import singular


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words("be am is are was were been being 's 're 'm")
NEGATIONS = _words("not n't never")
RELATIVES = _words("who whom which that")
# Words that point at the scene and name nothing in it, as in "this is a park".
POINTERS = _words("this that these those it there here")
COLOURS = _words("""
    beige black blond blonde blue bronze brown cream gold gray green grey maroon navy orange pink purple red silver
    tan teal turquoise white yellow""")
SHADES = _words("light dark pale navy neon lime")
# Nouns that say what a thing is made of or looks like, and so are attributes before another noun.
MATERIALS = _words("""
    adult aluminum baby bamboo brass brick cardboard cement ceramic chocolate chrome cloth concrete copper denim
    dirt female glass granite gravel iron leather male marble metal plaid plastic porcelain rock round rubber square
    steel stone straw tile toy wicker wire wood wooden wool""")
# Adjectives and participles that are part of a name, as in "parking meter" and "left hand".
NAME_MODIFIERS = _words("""
    back bathing cutting dining french front left light living parking polar rear remote right teddy tennis""")
NAMES = frozenset({"hot dog", "hot dogs", "wet suit"})
# Nouns with a preposition before and "of" after, as in "in front of".
PINNED_PLACES = _words("back bottom center centre corner edge end front left middle rear right side sides top")
PLACES = PINNED_PLACES | _words("background base corners edges ends foot foreground heart inside midst outside tip")
# Nouns that say where in the picture a thing is, as in "on the left", and the words that may come before them.
POSITIONS = _words("heart back background bottom center centre distance foreground front left middle right top")
POSITION_MODIFIERS = _words("bottom distant far hand immediate left lower near right top upper very")
# Words that come before another preposition, as in "next to".
PREPOSITION_OPENERS = _words("across adjacent ahead away close full inside near next off opposite out outside")
# Nouns before "of", where the thing meant is what follows.
PORTIONS = _words("part patch patches piece pieces slice slices")
PINNED_COLLECTIVES = PORTIONS | _words("""
    amount assortment batch body bouquet bunch bunches cluster collection couple crowd dozens flock game group
    groups herd kind line lot lots number pack pair pairs pile piles row rows series set stack stacks team trio type
    variety""")
COLLECTIVES = PINNED_COLLECTIVES | _words("""
    army array band bit bunches bundle clump clusters colony convoy couples crew crowds dozen family few fleet
    flocks gang half handful heap heaps herds hundreds kinds lines litter loads majority many masses millions mix
    mixture most multitude none plenty pod pride range school selection sets several sort string swarm thousands ton
    tons troop troupe types""")
# Verbs in -ing that a parser may take for nouns, with their base forms.
ACTIVITIES = {f"{verb}ing": verb for verb in _words("eat fly hang lay lean play rest ski sleep stand surf talk walk")}
ACTIVITIES |= {"skateboarding": "skateboard", "snowboarding": "snowboard", "swimming": "swim", "sitting": "sit"}
ACTIVITIES |= {"grazing": "graze", "riding": "ride", "running": "run", "skating": "skate", "driving": "drive"}
ACTIVITIES |= {"swinging": "swing"}
# Nouns in -ing that a parser may take for verbs.
THINGS_IN_ING = _words("awning building ceiling icing lettering painting railing topping writing")
# Participles whose "by" says where, and not by whom.
PLACEMENT_PARTICIPLES = _words("docked gathered located parked perched placed planted seated set stopped")
_SHORT_PARTICIPLES = _words("cast cut fed held hit led lit made struck")
QUANTIFIERS = _words("few many multiple numerous other several various")
CLOTHES = _words("""
    apron bikini blouse boots cap clothes clothing coat costume dress glasses gloves goggles hat helmet hoodie
    jacket jeans jersey outfit pants robe shirt shoes shorts skirt suit sunglasses sweater sweatshirt t-shirt
    uniform vest wetsuit""")
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERS = {name: str(number) for number, name in enumerate(_NUMBERS, 2)}

HAVE = _words("has have had having 've")
DO = _words("do does did")
SUBORDINATORS = _words("""
    after although as because before if since so that though until when whereas whether while whilst""")
ALSO_PREPOSITIONS = _words("after as before since until")
INTERJECTIONS = _words("aw aww awww haha hahaha hehe hey lmao lol oh omg please ugh wow yay yum")
# Adverbs that say how a thing is, as in "the light is on".
STATES = _words("down indoors inside nearby off on outdoors outside up")
CANNED = _words("a beer garbage soda spray tin trash watering")
AFTER_NOUN_PARTICIPLES = _words("capped colored coloured covered filled haired lined printed shaped sleeved themed")
DETERMINERS = _words("""
    a all an another any both couple each either every half neither no some such that the these this those""")
TIMES = _words("today tonight yesterday tomorrow")
PLURALS = _words("cattle children feet geese men mice people police teeth women")

# Verbs by what follows them: another verb, a clause, what a picture holds, two objects, or as a rule nothing.
LIGHT_VERBS = _words("appear attempt begin continue get go keep like prepare seem start try want")
SHOWING_VERBS = _words("capture contain depict display feature include portray present reveal show showcase")
WATCHING_VERBS = SHOWING_VERBS | _words("have help let make observe see watch")
GIVING_VERBS = _words("feed give hand offer")
INTRANSITIVE_VERBS = _words("""
    crouch dance jump kneel laugh lay lean leap lie pose relax rest run sing sit smile stand stop talk turn wait
    walk""")

# Nouns for the picture itself, and the prepositions that lead to them in "in this photo".
FRAMES = _words("""
    close-up closeup depiction footage illustration image images photo photograph photos pic pics picture pictures
    portrait rendering scene screenshot selfie shot snapshot video view""")
FRAME_PREPOSITIONS = _words("across from in of throughout to within")
HANGING = _words("framed hang hanging hangs hung mounted pinned taped")
SEEN = _words("captured depicted featured pictured seen shown")
COMMANDS = _words("""
    check count describe draw find identify imagine locate look meet notice point put see select show spot watch""")
ASKED = _words("color colors colour colours kind shape size time type")

# Verbs that comment on a scene, and verbs that do so when their object is abstract: "adding a touch of magic".
COMMENTING_VERBS = _words("""
    accentuate complement contribute convey embody emphasize enhance evoke exude imply indicate reinforce signify
    suggest symbolize""")
EFFECTING_VERBS = _words("add bring create draw form give invite lend make offer provide serve set")
# Nouns for how a thing looks, which before "of" give way to the thing: "a backdrop of mountains", "shades of blue".
APPEARANCES = _words("""
    backdrop beauty color colors colour colours expanse glimpse hint hints hue hues pop pops presence shade shades
    splash tone tones touch""")
_ABSTRACT = _words("""
    absence action activity addition adventure aesthetic ambiance ambience angle anticipation appeal appearance
    architecture arrangement artistry aspect atmosphere attention backdrop balance beauty blend calm camaraderie
    centerpiece character charm coexistence color colors colour colours comfort composition concentration content
    context contrast curiosity depth description detail details determination diversity drama dynamic effect
    elegance element elements emotion energy environment essence excitement experience feel feeling focus freedom
    gaze glimpse grandeur harmony hint hints history hue hues idea imagination impression information interest
    interpretation intrigue journey joy lack layout life location locations look magic moment mood motion movement
    narrative nature nostalgia nothing palette passage peace perspective point position positions posture presence
    privacy prowess purpose relaxation safety scene scheme sense serenity setting significance simplicity size skill
    solitude speed spirit stance story style surroundings symmetry tableau testament texture theme themes time tone
    tones touch tranquility vibrancy viewer viewers warmth whimsy""")
_CONCRETE = _words("facility utility harness wilderness business witness")


def is_abstract(noun: str) -> bool:
    """Whether a noun names what no box can hold, such as a mood or a contrast."""
    return noun in _ABSTRACT or (noun.endswith(("ness", "lity")) and noun not in _CONCRETE)


# Times, weather, acts and events, which a photo may show and no box can hold.
_OCCASIONS = _words("""
    afternoon autumn birthday break cartwheel celebration ceremony christmas competition concert contest conversation
    dawn day daylight daytime direction dusk evening event expression festival fetch fight flight flip fun future
    halloween holiday hour idea jump karate kick leapfrog life love lunchtime midair mid-air midday midnight minute
    month morning move music nap night nighttime noon occasion past pose race ride season soccer sport stroll stunt
    summer summertime sunshine swim tennis trick trip tug-of-war twilight vacation walk way weather wedding week weekend
    winter wintertime year""")
_BARE_OCCASIONS = _words("air background distance foreground game match")  # But a video game is a thing.
_SEEN_ABSTRACTS = _words("architecture backdrop centerpiece character location palette passage viewer viewers")


def names_no_thing(noun: str, is_compound: bool = False) -> bool:
    """Whether an object's last noun names what has no place in a photo, as in "a sunny day" and "does a trick"."""
    one = singular(noun)
    if one in _BARE_OCCASIONS:
        return not is_compound
    return one in _OCCASIONS or noun in TIMES or (is_abstract(noun) and noun not in _SEEN_ABSTRACTS)


SIDES = _words("back bottom center centre front left middle rear right top")  # They may open a name: "left cat".
PAIRED = _words("binoculars clothes glasses goggles headphones jeans pants scissors shorts sunglasses trousers trunks")
_WORN = CLOTHES | _words("""
    attire backpack bandana bathrobe beanie belt blazer boot bra bracelet cape cardigan collar costume earring garb gear
    glove gown handbag harness headband headphones headscarf hood jumper jumpsuit khaki kimono legging leotard mask
    necklace overall pajama parka purse raincoat sandal sari scarf shawl shoe sneaker snowsuit sock spacesuit swimsuit
    tank tee tie top trousers trunks tshirt turban tutu tuxedo veil watch wig""")
BODY_PARTS = _words("""
    ankle arm beak beard cheek chest chin claw ear elbow eye eyebrow face finger foot fur hair hand head hip hoof horn
    knee lap leg lip mane mohawk mouth moustache mustache neck nose paw ponytail shoulder smile snout tail tattoo thumb
    toe tongue tooth tusk whisker wing wrist""")


def is_garment(noun: str) -> bool:
    """Whether a noun in the singular names something that is worn."""
    return noun in _WORN or noun.endswith(("shirt", "wear"))


# Each pronoun's kind. The object that a speaker's pronoun names has the label in SPEAKERS.
PRONOUNS = {
    form: forms.split()[0]
    for forms in (
        "i me my myself",
        "we us our ourselves",
        "you your yourself",
        "he him his himself",
        "she her herself",
        "it its itself this that",
        "they them their themselves these those both each all",
    )
    for form in forms.split()
}
SPEAKERS = {"i": "person", "we": "people", "you": "person"}
POSSESSIVE_PRONOUNS = _words("her his its my our their your")
PERSONAL_OBJECTS = _words("her him it them")
INDEFINITES = _words("anybody anyone anything everybody everyone everything nobody nothing somebody someone something")
_MALE = _words("""
    actor boy boyfriend brother businessman cowboy dad dude father gentleman grandfather grandpa groom guy husband
    king lad male man monk nephew priest prince son uncle waiter""")
_FEMALE = _words("""
    actress aunt ballerina bride cowgirl daughter female girl girlfriend grandma grandmother lady mom mother mum
    niece nun princess queen sister waitress wife woman""")
PEOPLE = (
    _MALE
    | _FEMALE
    | _words("""
    acrobat adult archer artist astronaut athlete attendant baby baker barber barista bartender batter bicyclist
    biker boss boxer builder butcher captain carpenter cashier catcher cellist cheerleader chef child clerk climber
    clown coach commuter conductor contestant cook cop cousin customer cyclist dancer dentist diver doctor driver
    drummer employee engineer everybody everyone farmer firefighter florist friend gardener goalie goalkeeper golfer
    guard guest guide guitarist gymnast hairdresser hiker hunter individual infant instructor jockey jogger
    journalist judge juggler kayaker kid lawyer librarian lifeguard mechanic miner motorcyclist motorist musician
    neighbor nurse officer owner painter paramedic parent partner passenger patient pedestrian performer person
    photographer pianist pilot pitcher player plumber president professor pupil racer receptionist referee reporter
    rider runner sailor scientist sculptor servant shepherd shopper sibling singer skateboarder skater skier
    snowboarder soldier somebody someone spectator stranger student stylist surfer surgeon swimmer tailor teacher
    teen teenager therapist toddler tourist trainer traveler traveller umpire vendor vet veterinarian villager
    violinist visitor volunteer warrior welder worker wrestler writer youth""")
)
ANIMALS = _words("""
    alpaca animal ant antelope ape bear bee bird buffalo bull bulldog bunny butterfly calf camel cat cheetah chicken
    collie cow crab crow cub deer dog dolphin donkey dove duck eagle elephant fish flamingo fox frog giraffe goat
    goose gorilla gull hamster hawk hen hippo horse husky kangaroo kitten kitty koala labrador lamb leopard lion
    lizard llama monkey mouse ostrich otter owl panda parrot peacock pelican penguin pet pig pigeon pony poodle pup
    puppy rabbit raccoon rat retriever rhino rooster seagull seal shark sheep snake sparrow spider squirrel swan
    terrier tiger turtle whale wolf zebra""")
# COCO's categories by their last words, with their everyday names. Detectors are taught many boxes of these.
COMMONLY_BOXED = ANIMALS | {"baseball glove", "traffic light"}
COMMONLY_BOXED |= _words("""
    airplane apple backpack ball banana bat bed bench bicycle bike boat book bottle bowl broccoli bus cake car carrot
    chair clock couch cup donut drier fork fridge frisbee glass handbag hydrant keyboard kite knife laptop meter
    microwave motorcycle orange oven person phone pizza plane plant racket refrigerator remote sandwich scissors sign
    sink skateboard ski skis snowboard sofa spoon suitcase surfboard table television tie toaster toilet toothbrush
    train truck tv umbrella vase""")
# Verbs that a tagger may take for nouns, and that after a person or an animal seldom are.
ACTIONS = _words("""
    bark carry catch chase cheer climb dance dive drink drive eat fly hold jump kick laugh leap lie look play pose
    pull push race rest ride run sit sleep slide smile stand stare swim swing talk throw wait walk watch wave wear
    work""")
# Verbs whose subject may be called "he" or "she", whatever its noun.
PERSONAL_VERBS = _words("""
    cry dance drink eat frown grin kneel laugh pose pray shout sing sleep smile speak stare talk think throw walk
    wear write""")
GROUPS = _words("audience band couple crew crowd family group pair team")
_VEHICLES = _words("bike bus car jeep motorcycle scooter taxi tractor train tram truck van")
# Nouns that may take up a more exact one, as "the animal" does "a dog".
KINDS = {"animal": ANIMALS, "creature": ANIMALS, "pet": ANIMALS, "person": PEOPLE, "individual": PEOPLE}
KINDS |= {"vehicle": _VEHICLES, "aircraft": _words("airplane helicopter jet plane"), "vessel": _words("boat ship")}
KINDS |= {"child": _words("boy girl kid toddler"), "dog": _words("puppy"), "cat": _words("kitten")}
KINDS |= {"plane": _words("airplane jet"), "airplane": _words("jet plane"), "bike": _words("bicycle motorcycle")}
# Modifiers that bring in a further thing, and sets of which one thing seldom has two.
CONTRASTS = _words("another different fourth other second third")
EXCLUSIVE: tuple[frozenset[str], ...]
EXCLUSIVE = (COLOURS, MATERIALS, _words("left right middle"), _words("foreground background"), frozenset(NUMBERS))
EXCLUSIVE += tuple(map(_words, ("big little", "big small", "large small", "larger smaller", "tall short", "old young")))
EXCLUSIVE += tuple(map(_words, ("older younger", "old new", "open closed", "empty full")))


def is_person(noun: str) -> bool:
    return noun in PEOPLE or gender(noun) is not None or noun.endswith(("ician", "ologist", "person"))


def gender(noun: str) -> str | None:
    """The pronoun, "he" or "she", that a noun calls for, if it calls for one."""
    if noun in _FEMALE or noun.endswith(("woman", "girl")):
        return "she"
    return "he" if noun in _MALE or (noun.endswith(("man", "boy")) and noun not in ("human", "ottoman")) else None


def is_passive(verb: str) -> bool:
    """Whether a "by" after this form of a verb says by whom, and not where."""
    is_participle = verb.endswith(("ed", "en", "wn", "rn", "ung", "ught", "ilt")) or verb in _SHORT_PARTICIPLES
    return is_participle and verb not in PLACEMENT_PARTICIPLES
