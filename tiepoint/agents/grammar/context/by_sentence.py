"""Senses that the rest of a sentence settles."""

from itertools import takewhile

from tiepoint.agents.grammar.background import AUXILIARIES, QUESTIONS
from tiepoint.agents.grammar.chart import Word
from tiepoint.agents.grammar.context.spots import NO_WORD, REACH, Spot, becomes, settles
from tiepoint.agents.grammar.joining import in_general, is_plural
from tiepoint.agents.grammar.neighbours import ARTICLES
from tiepoint.agents.grammar.terms import EDGE, Term, cover, layer

_LONGEST_PURPOSE = 5
_ENDS_AN_ITEM = ("TIME", "AREAUNIT", "AREA", "THINGS", "COLUMN", "VALUE")


@settles("for")
def _purpose(word: Word, spot: Spot) -> None:
    """ "For our district report": whatever describes a report says nothing of the ground."""
    if not spot.after().means(*ARTICLES):
        return
    for at, noun in enumerate(spot.later[1:_LONGEST_PURPOSE], start=1):
        if noun.means("COMMA", "IN", "OF", "EACH", "LABEL", "TIME", "AND", "BE"):
            return
        if noun.means("TALK", "sitrep") and not [*spot.later[at + 1 :], NO_WORD][0].means("AREA", "THINGS", "MASK"):
            is_numbered = [one.means("NUMBER") for one in spot.later[at + 1 :]] == [True]
            for one in (word, *spot.later[: at + 1 + is_numbered]):
                becomes(one, "IDLE")


@settles("it")
def _pronoun(word: Word, spot: Spot) -> None:
    """In "within 500 m of the perimeter but not inside it", it is the last single place that was named."""
    if spot.has("buffer"):
        return
    before, earlier = spot.before(), spot.words[max(0, spot.at - REACH) : spot.at][::-1]
    follows_a_place = before.means("IN", "EXCEPT", "NEAR", "to", "from") or any(
        one.means("LENGTHUNIT") for one in spot.earlier[1:2]
    )
    is_told_of = before.means("of") and not any(one.means("?", *QUESTIONS) for one in earlier[len(spot.earlier) :])
    for one in spot.earlier if follows_a_place else earlier[len(spot.earlier) :] if is_told_of else ():
        nouns = {noun: cost for noun, cost in one.senses.get("THINGS", {}).items() if not is_plural(noun)}
        if nouns or one.means("LABEL", "EVENT") or (follows_a_place and one.means("MASK")):
            own = {name: one.senses[name] for name in ("LABEL", "EVENT", "MASK") if one.means(name)}
            word.senses = {"THINGS": nouns} if nouns else own
            return


@settles("EDGE", "PERIMETER", "line")
def _outline(word: Word, spot: Spot) -> None:
    """Where a perimeter is given, "the fire's boundary" is that one, and not the edge of what is mapped."""
    is_of = spot.after().means("of")
    named = [one for one in spot.later[1:4] if is_of and not one.means(*ARTICLES, "NAME", "FILEWORD")][:1]
    events = [one for one in (spot.before(), *named) if one.means("EVENT", "burn") and not one.means("flood")]
    if word.means("line") and spot.before().means("the", "IDLE") and spot.inputs.has_a_perimeter:
        becomes(word, "THINGS", Term("things", ("perimeter", "perimeter")))
    elif events and not word.means("polygon", "polygons") and spot.inputs.has_a_perimeter and not spot.has("MAP"):
        is_a_line = word.means("edge") and spot.has("DISTANCE") and not spot.has("EXCEPT", "OPERATOR")
        becomes(word, "THINGS", EDGE if is_a_line else Term("things", ("perimeter", "perimeter")))
        word.add("PERIMETER")
        for one in events if events[0] is spot.before() else spot.later[: spot.later.index(events[0]) + 1]:
            becomes(one, "IDLE")


@settles("picture", "pictures", "photo", "photos", "image", "images")
def _picture(word: Word, spot: Spot) -> None:
    """ "A before and after picture" asks to see them, unless something is to be measured or mapped."""
    measures = ("VALUE", "PARTICIPLE", "MASK", "GREENERY", "STAT", "AREA", "PICTURE", "MOVE", "HARM", *QUESTIONS)
    if spot.has("PAIR", "SIDE") and not spot.has(*measures, *AUXILIARIES):
        becomes(word, "PICTURE", "true colour")
    elif spot.before().means("VALUE") and any(one.means("a", "an") for one in spot.earlier[1:2]):
        becomes(word, "MAP")  # "An NDVI image"


@settles("red", "blue", "green")
def _colour(word: Word, spot: Spot) -> None:
    """ "With the burned homes in red" is no band."""
    if spot.before().means("in") and not spot.later and spot.has("MAP", "picture") and not spot.has("STAT"):
        for one in (spot.before(), word):
            becomes(one, "IDLE")


@settles("pixel", "pixels")
def _pixels(word: Word, spot: Spot) -> None:
    if spot.before().means("COUNT") or spot.after().means("count", "counts"):
        word.senses = {name: {"pixels": 0} for name in ("UNIT", "AREAUNIT")}
        if spot.after().means("count", "counts"):
            becomes(spot.after(), "IDLE")


@settles("clip", "crop")
def _clip(word: Word, spot: Spot) -> None:
    """ "Clip the land cover to the park"."""
    to = next((one for one in spot.later if one.means("to")), None)
    if to and all(one.means("IDLE") for one in spot.earlier) and spot.after().means(*ARTICLES, "this"):
        becomes(word, "MAP")
        becomes(to, "IN")


@settles("CLOUD")
def _cloud(word: Word, spot: Spot) -> None:
    """Beside another subject, cloud is only what hides it."""
    around = (*spot.earlier, *spot.later) if spot.has(*QUESTIONS) else spot.words
    if any(one.means("VALUE", "MASK", "PARTICIPLE", "GREENERY") and not one.means("CLOUD") for one in around):
        word.senses = {name: sense for name, sense in word.senses.items() if name not in ("MASK", "PARTICIPLE")}


@settles("labelled", "labeled")
def _labelled(word: Word, spot: Spot) -> None:
    """With a raster of labels, "labelled water" is that raster's."""
    if spot.inputs.mask_raster and spot.after().means("MASK") and not spot.has("NOT", "UN"):
        spot.after().senses = {"MASK": {Term("raster"): 0}}


@settles("LATLON")
def _coordinates(word: Word, spot: Spot) -> None:
    """Every extreme and centre comes with them."""
    word.add("FORMAT")
    word.add("SOFT", None, -1.5)


@settles("PLOT")
def _plot(word: Word, spot: Spot) -> None:
    is_a_verb = spot.before().means("STOP", "AND", "COMMA", "please", "can you", "could you")
    is_a_picture = spot.before().means("VALUE") and not spot.has("which", "EACH")
    if not word.means("THINGS") or is_a_picture or (is_a_verb and not spot.after().means("LABEL", "CODE")):
        word.senses = {name: {None: 0.0} for name in ("PLOT", "FORMAT") if word.means(name)}
        word.add("SOFT", None, -1.5)
    else:
        del word.senses["PLOT"]


@settles("FIGURE", "backscatter", "reflectance")
def _figure(word: Word, spot: Spot) -> None:
    """ "The values of NDVI", "reflectance at 865 nm"."""
    if spot.is_followed_by(3, "VALUE") and not word.means("FIGURE"):
        becomes(word, "IDLE")
    elif spot.after().means("of") and spot.is_followed_by(3, "VALUE"):
        word.senses["SOFT"] = {None: -1.5}


@settles("which", "what")
def _which(word: Word, spot: Spot) -> None:
    if spot.after(past_articles=True).means("THINGS") and not spot.after(past_articles=True).means("AREA"):
        word.senses.pop("SOFT", None)


@settles("fall", "fell", "fallen")
def _rain_falls(word: Word, spot: Spot) -> None:
    is_of_rain = any(one.senses.get("VALUE") == {layer("precipitation"): 0} for one in spot.earlier[:2])
    is_of_rain = is_of_rain or (spot.inputs.only_quantity == "precipitation" and spot.before().means("total", "UNIT"))
    if is_of_rain and not spot.is_followed_by(2, "NUMBER"):
        word.senses = {"BE": {None: 0}, "SOFT": {None: -1.5}}


@settles("HAVING")
def _having(word: Word, spot: Spot) -> None:
    is_a_verb = spot.before(True).means("THINGS", "LABEL", "AREA", "that", "which", "anywhere", "STEP", "CODE", "not")
    word.senses = {"BE": {None: 0}, "SOFT": {None: -1.5}} if is_a_verb else {"IDLE": {None: 0}}


@settles("USABLE")
def _usable(word: Word, spot: Spot) -> None:
    """Only clear ground is ever measured, so the word matters only where it is the scenes that are counted."""
    is_measured = spot.has("VALUE", "GREENERY", "MASK", "OPERATOR", "COMPOSITE", "MOVE")
    if spot.before().means("END") and len(spot.inputs.around.scene_dates) > 2:
        word.senses.pop("SOFT", None)  # "The latest clear image" may not be the latest.
    elif is_measured and spot.after().means("STEP", "STAT", "COMPOSITE", "VALUE", "AREA"):
        becomes(word, "IDLE")
    elif word.means("clear") and spot.after().means("MASK") and not spot.before().means(*ARTICLES, "of", "IN"):
        becomes(word, "GROSS", -1)  # "Did anyone clear forest?"


@settles("COMPASS")
def _compass(word: Word, spot: Spot) -> None:
    """ "North slopes" face north."""
    if spot.after().means("slopes", "aspects"):
        becomes(spot.after(), "FACING")


@settles("band")
def _band(word: Word, spot: Spot) -> None:
    """ "The NIR band", and not "by elevation band"."""
    if spot.before().means("VALUE") and not any(one.means("BY", "EACH") for one in spot.earlier[:4]):
        word.senses.pop("BINS", None)


@settles("REPORTS", "OWNS", "leave", "leaving", "out", "lines", "call", "whatever", "multiply")
def _of_a_turn(word: Word, spot: Spot) -> None:
    """These are read only as part of a turn of phrase, and are otherwise as little known as any word."""
    if word.means("REPORTS") and not spot.has("TALK"):
        word.add("IDLE")
    elif not word.means("REPORTS", "OWNS"):
        word.add("UNCLEAR")


@settles("mask")
def _mask(word: Word, spot: Spot) -> None:
    """Beside a quantity, a mask of water may be to keep or to leave out."""
    if spot.before().text.lower() == "first" and spot.after().means("MASK", "LAKE", "CLOUD"):
        becomes(word, "WITHOUT")
    elif spot.has("VALUE") and not spot.has("OPERATOR", "out"):
        becomes(word, "WORD")


@settles("crop", "canopy", "vegetation", "plants", "foliage")
def _greenery(word: Word, spot: Spot) -> None:
    """ "How green is the crop?", "How much of the vegetation burned?"."""
    if not spot.before().means(*ARTICLES, "of", "how much"):
        return
    if spot.has("THRESHOLD"):
        return
    if spot.has("VALUE", "SEASON") and not spot.is_followed_by(2, "AREA", "only"):
        becomes(word, "IDLE")
    elif spot.has("PARTICIPLE") or (spot.has("HIT") and spot.has("EVENT")):
        becomes(word, "AREA")


@settles("could", "might", "would", "may")
def _modal(word: Word, spot: Spot) -> None:
    is_of_an_event = spot.is_followed_by(3, "PARTICIPLE") and not spot.after().means("i", "we", "you", "u")
    becomes(word, "FUTURE" if is_of_an_event and not word.means("would") else "IDLE")


@settles("down", "either", "both")
def _particle(word: Word, spot: Spot) -> None:
    is_pooled = word.means("both") and spot.is_followed_by(2, "combined", "together")
    if word.means("either") or is_pooled or (word.means("down") and spot.has("break", "broken")):
        becomes(word, "IDLE")


@settles("mean")
def _signify(word: Word, spot: Spot) -> None:
    if not spot.later and [one.text.lower() for one in spot.earlier[-2:]] == ["does", "what"]:
        becomes(word, "WORD")


@settles("USING")
def _using(word: Word, spot: Spot) -> None:
    """ "Using these images" says nothing."""
    phrase = list(takewhile(lambda one: not one.means("COMMA", "WHICH", "MUCH", "COUNT", "STAT"), spot.later))
    if not word.means("WITH") and phrase and all(one.means("SOFT", "IDLE") for one in phrase):
        word.add("SOFT")


@settles("INSTEAD")
def _instead(word: Word, spot: Spot) -> None:
    for one in (word, *takewhile(lambda one: one.means("VALUE", "PARTICIPLE", "UNIT", "STAT", "IDLE"), spot.later)):
        becomes(one, "IDLE")


@settles("STATS", "zonal", "according to")
def _said_again(word: Word, spot: Spot) -> None:
    """ "Zonal stats for the parcels: min and max" names its zones and its statistics itself."""
    if word.means("according to"):
        if not spot.has("RANK", "DIVIDE", "LIST", "COLOUR"):
            del word.senses["BY"]
    elif word.means("zonal") and spot.has("THINGS", "latitude"):
        word.senses = {"IDLE": {None: 0}, "zonal": {None: 0}} if spot.has("latitude") else {"IDLE": {None: 0}}
    elif word.means("STATS") and sum(one.means("STAT") for one in spot.later) > 1:
        becomes(word, "IDLE")


@settles("FILEWORD")
def _name_of_an_event(word: Word, spot: Spot) -> None:
    """ "The Long Valley floods", beside a file that is called so."""
    rest = next((one for one in spot.later if not one.means("FILEWORD")), NO_WORD)
    if rest.means("EVENT") and not word.means("LABEL", "MASK", "EVENT"):
        becomes(word, "IDLE")


@settles("date of loss")
def _claim(word: Word, spot: Spot) -> None:
    """An insurer's "date of loss" is the day that stands beside it."""
    if spot.is_followed_by(2, "TIME"):
        becomes(word, "IDLE")


@settles("seasonal")
def _seasonal(word: Word, spot: Spot) -> None:
    """ "The seasonal NDVI amplitude" is of the whole curve, and not of each season."""
    if spot.after().means("VALUE") and spot.is_followed_by(2, "SERIES", "amplitude", "range"):
        becomes(word, "IDLE")


@settles("how many")
def _of_the_same_unit(word: Word, spot: Spot) -> None:
    """ "How many hectares of forest, and how many of grass?"."""
    units = [one for one in spot.earlier if one.means("AREAUNIT")]
    is_of_ground = spot.after().means("of") and spot.is_followed_by(2, "MASK", "LABEL", "ATTRIBUTE")
    if units and spot.before().means("AND") and (is_of_ground or spot.after().means("BE")):
        word.senses = {name: units[0].senses[name] for name in ("UNIT", "AREAUNIT")}


@settles("cut off")
def _cut_off(word: Word, spot: Spot) -> None:
    """A road is cut where it is flooded, but people are cut off where they are not."""
    if any(one.senses.get("VALUE") == {layer("population"): 0} for one in spot.earlier):
        becomes(word, "UNCLEAR")


@settles(",")
def _in_a_list(word: Word, spot: Spot) -> None:
    """Between the items of a list, a comma is less likely to be idle."""
    if spot.has(",") and spot.before().means(*_ENDS_AN_ITEM) and not spot.after().means("AND", "IN", "BY", "EACH"):
        word.senses["SOFT"] = {None: 0.6}
        if spot.after().means(*_ENDS_AN_ITEM, "MASK", "PARTICIPLE") and spot.is_followed_by(REACH, "and"):
            del word.senses["SOFT"]
        if not any(one.means("IN", "as") for one in spot.earlier[1:2]):
            spot.before().senses.pop("INUNIT", None)


@settles("dem")
def _heights(word: Word, spot: Spot) -> None:
    if spot.before(past_articles=True).means("of") and not spot.has("VALUE", "MASK", "AREA", "SHARE"):
        word.add("VALUE", layer("elevation"))


@settles("EVENT")
def _feared(word: Word, spot: Spot) -> None:
    """Beside a burn or a slope, a landslide is what the answer is for, unless the imagery is of one."""
    if cover("landslide") in word.senses["EVENT"] and spot.inputs.only_event != "landslide":
        others = (one for one in spot.words if one is not word)
        if any(one.means("PARTICIPLE", "SEVERITY", "slope", "slopes", "steeper") for one in others):
            becomes(word, "WORD", word.text)


@settles("THINGS")
def _any_of_them(word: Word, spot: Spot) -> None:
    """The noun of "the total plot area" and of "any plot" stands for them all."""
    is_any = next((one for one in spot.earlier if not one.means("IDLE")), NO_WORD).means("any")
    is_measured = spot.before().means("total", "combined") and spot.after().means("area")
    if is_measured or (is_any and spot.inputs.vectors and not spot.earlier[-1].means("WHICH")):
        nouns = word.senses["THINGS"].items()
        word.senses["THINGS"] = {(not is_plural(noun) and in_general(noun)) or noun: cost for noun, cost in nouns}


@settles("BE", "became", "gone", "turned")
def _turned(word: Word, spot: Spot) -> None:
    """What "got darker" has changed, and is not the darker of several."""
    is_a_comparative = any(one.means("MORE") and one.start == spot.later[0].start for one in spot.later[1:2])
    if is_a_comparative and word.text.lower() in ("got", "gotten", "became", "become", "gone", "turned"):
        word.add("TURNED")
