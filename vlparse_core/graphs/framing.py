"""Words that speak of the picture or to the reader, and name nothing in the scene.

They leave the tree, and what they frame takes their place. So "the image shows a cat on a sofa", "is there a cat on a
sofa?" and "find the cat on a sofa" all read as "a cat on a sofa".
"""

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.arguments import following_of
from vlparse_core.graphs.words import Role, Word, step
from vlparse_core.structure.sentence import NOUN_TAGS, VERB_TAGS

_FRAMED = ("attr", "dobj", "nsubj", "ccomp", "oprd")


@step("up")
def close_up(word: Word) -> None:
    """Make one noun of "a close up of", however it was parsed."""
    close, of = word.preceding, word.following
    if not (close and close.form == "close" and of and close.relation != "aside"):
        return
    article = close.preceding
    if of.form == "of" and (not article or article.tag in ("DT", "JJ")):
        if word.is_under(close):
            close.give_way(word, close.dependents)
        for dependent in list(close.dependents):
            dependent.attach(word, dependent.relation)
        of.attach(word, "prep")
        for part in (close, article) if article else (close,):
            part.attach(word, "det")
        word.form, word.tag, word.relation = "close-up", "NN", word.relation if word.head else "root"
        picture.change(word)


@step("side", "face", "hand", "arm", "back")
def idiom(word: Word) -> None:
    """Set aside "side by side" and "hand in hand", which name no side and no hand."""
    link = word.following
    if link and link.form in ("by", "in", "to") and (last := link.following) and last.form == word.form:
        parts = (word, link, last)
        if head := next((one for one in word.ancestors() if one not in parts), None):
            for later in [one for part in parts for one in part.dependents if one not in parts]:
                later.attach(head, later.relation)
            for part in parts:
                part.set_aside()


@step(lexicon.FRAMES)
def picture(word: Word) -> None:
    """Set aside "a photo of" and "in the picture". A photo that somebody takes, or that hangs on a wall, stays."""
    head = word.head
    if word.relation in ("compound", "amod", "nmod") or word.is_verb or _is_depicted(word):
        return
    is_this = any(one.form in ("the", "this") for one in word.children("det"))
    linker = following_of(word) or next((one for one in word.children("prep") if one.form == "of"), None)
    framed = linker and linker.child("pobj", "pcomp")
    is_said = word.relation == "attr" and head and not head.child("expl")
    if framed and (not head or is_said or word.relation in ("nsubj", "parataxis") or _is_shown(word)):
        _replace(word, framed, linker)
    elif word.relation == "pobj" and head and not framed and head.form in lexicon.FRAME_PREPOSITIONS:
        if is_this or not word.child("det", "poss", "amod", "nummod", "compound"):
            for later in [one for one in (*word.dependents, *head.dependents) if one.token > word.token]:
                later.attach(head.head, later.relation)
            head.set_aside()
    elif word.relation == "nsubj" and (is_this or (head and head.lemma in lexicon.SHOWING_VERBS)):
        word.role = Role.FRAME
    elif not head and (shown := word.child("acl", "relcl")) and shown.lemma in lexicon.SHOWING_VERBS:
        if framed := shown.child("dobj", "ccomp"):  # "A photo showing a dog."
            shown.give_way(framed, [one for one in shown.dependents if one.token > framed.token])
            _replace(word, framed, shown)
    elif is_said and not framed:
        word.role = Role.FRAME


def _is_depicted(word: Word) -> bool:
    """Whether the picture is itself a thing in the scene."""
    said = [*word.dependents, *([word.head] if word.head and word.relation == "nsubj" else [])]
    if any(one.form in lexicon.HANGING for one in said):
        return True
    said += word.head.dependents if word.head and word.head.is_copula else []
    walls = [one.child("pobj") for one in said if one.form == "on"]
    return any(wall and wall.form in ("wall", "walls") for wall in walls)


def _is_shown(word: Word) -> bool:
    """Whether the noun is the object of a clause that frames, as in "the image shows a close-up of a bee"."""
    subject = word.head.child("nsubj") if word.head and word.relation == "dobj" else None
    return bool(subject and (subject.role is Role.FRAME or subject.form == "this"))


def _replace(noun: Word, heir: Word, linker: Word | None) -> None:
    """Put `heir` in the noun's place, with all that follows the noun, and set the noun aside."""
    below = [*noun.dependents, *(linker.dependents if linker else ())]
    later = [one for one in below if one.token > noun.token and one is not linker]
    noun.give_way(heir, later)
    noun.set_aside()


@step(lexicon.APPEARANCES)
def appearance(word: Word) -> None:
    """Put the mountains in the place of "a backdrop of mountains", and make an attribute of "in shades of blue"."""
    if not (linker := following_of(word)) or not (thing := linker.child("pobj")):
        return
    is_colour, opener = thing.form in lexicon.COLOURS, word.head if word.relation == "pobj" else None
    if word.form == "shade" and not is_colour:  # "in the shade of a tree"
        return
    _replace(word, thing, linker)
    if is_colour and opener and opener.head:
        _replace(opener, thing, None)
        thing.relation = "acomp"
        for colour in thing.conjuncts():
            colour.tag = "JJ"


@step(NOUN_TAGS)
def abstract_noun(word: Word) -> None:
    """Mark a noun for what no box can hold. In "a street scene", the street takes its place."""
    if word.role or word.relation in ("compound", "amod", "nmod", "fixed") or not lexicon.is_abstract(word.form):
        return
    if (
        word.form in ("scene", "setting", "environment")
        and (place := word.child("compound"))
        and place.following is word
    ):
        word.give_way(place, word.dependents)
        word.set_aside()
    else:
        word.role = Role.ABSTRACT


@step(VERB_TAGS)
def commentary(verb: Word) -> None:
    """Set aside what follows a verb that comments, as in "adding a touch of magic to the scene"."""
    if verb.lemma not in lexicon.COMMENTING_VERBS:
        effect = verb.child("dobj") if verb.lemma in lexicon.EFFECTING_VERBS else None
        if not (effect and (effect.role is Role.ABSTRACT or effect.form in ("air", "backdrop", "pop"))):
            return
    if verb.relation == "amod" or any(one.is_animate and verb.lemma != "exude" for one in verb.children("nsubj")):
        return
    for word in verb.children("dobj", "prep", "ccomp", "xcomp", "advmod"):
        if word.token > verb.token:
            word.set_aside()
    verb.role = Role.FRAME


@step("what", "which")
def asked_for(word: Word) -> None:
    """Set aside the "what" or the "what color" of a question."""
    if word.form == "what" and word.relation in ("dobj", "attr", "nsubj") and not word.dependents:
        word.set_aside()
    elif (noun := word.following) and noun.form in lexicon.ASKED and not following_of(noun):
        if heir := noun.child("relcl", "acl") if not noun.head else None:
            heir.attach(None, "root")
        for later in [one for one in noun.dependents if one.token > noun.token]:
            later.attach(noun.head, later.relation)
        noun.set_aside()


@step(VERB_TAGS)
def clause(verb: Word) -> None:
    """Set aside "there is", "this is", "the image shows", "you can see" and the verb of a command."""
    if verb.role is Role.FRAME or verb.relation in ("aux", "auxpass", "amod"):
        return
    subject = verb.child("expl") or verb.child("nsubj")
    if subject and subject.relation == "expl" and not verb.is_copula and verb.child("nsubj"):
        subject.set_aside()
        return
    if subject and subject.relation == "expl" and (copula := verb.child("xcomp")) and copula.is_copula:
        verb.give_way(copula, verb.dependents)  # "There appears to be a bird."
        verb.set_aside()
        return
    if verb.form in lexicon.SEEN and verb.tag != "VBD":  # "A dog can be seen on the grass."
        verb.role = Role.COPULA
        return
    if not (_frames(verb, subject) if subject else _is_command(verb)):
        return
    for addressed in [one for one in verb.children("dobj") if one.form in ("me", "us")][: not subject]:
        addressed.set_aside()
    heir = next((one for one in verb.children(*_FRAMED) if one is not subject and not one.is_adjective), None)
    linker = None
    if not heir and (linker := verb.child("prep")) and (not subject or linker.form in ("of", "like")):
        heir = linker.child("pobj")
    heir = heir or verb.child("advcl", "xcomp")
    if not heir:
        verb.role = Role.FRAME
        return
    kept = [one for one in verb.dependents if one not in (subject, linker, heir) and one.relation != "aux"]
    verb.give_way(heir, kept)
    heir.relation = "parataxis" if heir.head else "root"
    for word in kept:
        if word.is_verb and not heir.is_verb and not word.child("nsubj", "expl"):
            word.relation = "acl"
        elif word.relation in _FRAMED or (word.relation == "conj" and word.is_verb):
            word.relation = "acomp" if word.is_adjective else "parataxis"
    verb.set_aside()


def _frames(verb: Word, subject: Word) -> bool:
    if subject.relation == "expl" or subject.role is Role.FRAME:
        return True
    if subject.form in ("i", "we", "you", "one"):
        is_presented = verb.form == "have" and any(one.form == "here" for one in verb.dependents)
        return is_presented or verb.form in ("see", "observe", "notice", "spot", "find")
    if subject.role is Role.ABSTRACT:
        return (verb.is_copula and bool(verb.child("attr"))) or verb.lemma in lexicon.SHOWING_VERBS
    if subject.form not in lexicon.POINTERS or verb.relation == "relcl":
        return False
    is_said = verb.is_copula and bool(verb.child("attr")) and (subject.form != "it" or not verb.sentence)
    seems = verb.form == "looks" and not verb.sentence and bool(verb.following and verb.following.form == "like")
    return is_said or seems or verb.form in ("shows", "depicts", "captures", "portrays")


def _is_command(verb: Word) -> bool:
    before = verb.preceding
    while before and before.form in ("please", ",", "now"):
        before = before.preceding
    is_bare = verb.tag == "VB" and bool(verb.child("dobj")) and verb.child("dobj") is not verb.following
    return not verb.head and not before and not verb.is_copula and (verb.form in lexicon.COMMANDS or is_bare)
