"""The base forms of English verbs and nouns, by spelling rules and short lists of exceptions."""

import re
from functools import lru_cache

_IRREGULAR = """
    be:is,are,was,were,am,been,being have:has,had,having do:does,did,done go:goes,went,gone lie:lying,lain
    tie:tying,ties die:dying,dies ski:skis,skiing,skied bear:borne begin:began,begun bend:bent bind:bound
    bite:bit,bitten blow:blew,blown break:broke,broken bring:brought build:built buy:bought catch:caught
    choose:chose,chosen cling:clung come:came dig:dug draw:drew,drawn drink:drank,drunk drive:drove,driven
    eat:ate,eaten fall:fell,fallen feed:fed fight:fought find:found fly:flew,flown freeze:froze,frozen get:got
    give:gave,given grow:grew,grown hang:hung hide:hid,hidden hold:held keep:kept kneel:knelt lay:laid lead:led
    leave:left lie:lies light:lit make:made meet:met ride:rode,ridden rise:rose,risen run:ran say:said
    see:saw,seen,seeing sell:sold sew:sewn shake:shook,shaken shine:shone shoot:shot show:shown sing:sang,sung
    sink:sank,sunk sit:sat sleep:slept slide:slid sling:slung speak:spoke spin:spun stand:stood stick:stuck
    strew:strewn strike:struck string:strung sweep:swept swim:swam swing:swung take:took,taken teach:taught
    tear:tore,torn throw:threw,thrown wear:wore,worn weave:woven wind:wound write:wrote,written tie:tied
    add:adding,added create:creating,created change:changing,changed arrange:arranging,arranged taste:tasting,tasted
    paste:pasted lunge:lunging plunge:plunging lounge:lounging bathe:bathing,bathed focus:focused,focusing,focuses
    travel:travelling,travelled control:controlling,controlled explore:exploring store:stored,storing dye:dyed
    eye:eyeing taxi:taxiing,taxis canoe:canoeing,canoes pilot:piloting compete:competing invite:inviting
    guide:guiding,guided"""
_BASE_FORMS = {form: entry.split(":")[0] for entry in _IRREGULAR.split() for form in entry.split(":")[1].split(",")}
# The ends of stems that lost an "e" before "ing" or "ed". The first is a single syllable with one short vowel.
_LOST_E = re.compile(
    r"^(?:[^aeiouy]|qu)*[aeiouy][^aeiouwxy]$|[cvu]$|[^z]z$|[^s]s$|[^gn]g$|[^aeiourlw]l$"
    r"|[^aeiou](?:at|ut|id|ud|ad|od|in|ar|ir|ur|ap|ib|um|ok|ik|ak|il)$"
)
_PLURALS = """
    buses:bus children:child feet:foot geese:goose knives:knife leaves:leaf men:man mice:mouse people:person
    shelves:shelf teeth:tooth women:woman"""
_SINGULARS = dict(entry.split(":") for entry in _PLURALS.split())


@lru_cache(maxsize=4096)
def base_form(verb: str) -> str:
    """The base form of a verb in lower case: "sit" for "sitting", and "ride" for "rides"."""
    if verb in _BASE_FORMS:
        return _BASE_FORMS[verb]
    if verb.endswith("ied"):
        return f"{verb[:-3]}y"
    stem = verb.removesuffix("ing") if verb.endswith("ing") else verb.removesuffix("ed")
    if stem == verb or verb.endswith("eed") or not re.search("[aeiouy]", stem):
        return _without_s(verb)
    if re.search(r"([^aeioulsfz])\1$", stem):
        return stem[:-1]
    return f"{stem}e" if _LOST_E.search(stem) else stem


def singular(noun: str) -> str:
    """The singular of a noun in lower case."""
    return _SINGULARS.get(noun) or _without_s(noun)


def _without_s(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    if word.endswith(("sses", "shes", "ches", "xes", "zzes")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")
