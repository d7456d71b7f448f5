"""What one line of a letterhead or footer says about its sender."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from inkdex.marks import Box
from inkdex.matching.senders import vocabulary
from inkdex.matching.senders.vocabulary import plain, words_of

CueKind = Literal[
    "logo",  # at the top of the page
    "emblem",  # a logo lower down, often a card brand's, or the picture in a logo with other words
    "company",  # a name with a legal form
    "name",
    "printed",  # the name that the user said a letterhead prints
    "tax",
    "bank",
    "phone",
    "domain",
    "mail",  # where an e-mail came from
    "address",
    "text",
    "artwork",  # the fingerprint of a picture or drawing in a PDF
]

SHORTEST_KEY = 3  # characters
PHONE_DIGITS = 7  # the last ones, which stay when the country and area codes are left out
LOOK_ALIKE = re.compile(r"l|(?<=[a-z])[01](?!\d)|(?<!\d)[01](?=[a-z]{2})")
PUBLIC_MAIL = frozenset(
    """gmail googlemail yahoo ymail hotmail outlook live msn aol icloud me proton protonmail gmx
    web t-online freenet posteo orange wanadoo free libero mail yandex qq 163 126 zoho
    comcast""".split()
)
PLATFORMS = frozenset(
    "facebook fb instagram twitter x linkedin youtube tiktok wa paypal google bit".split()
)
INTERNET = re.compile(
    r"(?:(?P<user>[\w.+-]{1,64}) ?@|https?://(?:www\.)?|\bwww\. ?"
    r"|\b(?=[a-z][\w.-]{2,60}\.(?:com|org|net|gov|edu|example|de|io|co\.[a-z]{2})\b))"
    r"(?P<host>[a-z\d][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){0,4}\.[a-z]{2,12})\b\S*"
)
IBAN = re.compile(r"\b[a-z]{2} ?\d{2}(?: ?[a-z\d]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b")
DATE = re.compile(
    r"(?<![\d-])(?:[0-3]?\d([./-])[0-3]?\d\1(?:19|20)?\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d)"
    r"(?![\d-])|\b(?:jan|feb|ma[ryi]|apr|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.? "
    r"(?:[0-3]?\d,? ?)?(?:19|20)\d\d\b"
)
AMOUNT = re.compile(r"(?<![\d.,])\d{1,3}(?:[,.]?\d{3})*[.,]\d\d(?![.,]?\d)")
NUMBER = re.compile(r"[+(]{0,2}\d(?:[ ./()-]{0,3}\d){5,24}|\d{5}(?=-[a-z]\b)")
SEPARATOR = re.compile(r"[|\u2022\u00b7]| [-\u2013\u2014] ")
QUALIFIER = re.compile(r"(?<=\w)\W{0,3}\([^\d()]{1,20}\)")  # as in "Alder (UK) Ltd"
PHONE_AFTER_ADDRESS = re.compile(r"(?<=\d)[ ,.]+(?=tel|phone)", re.IGNORECASE)
REGISTRATION = re.compile(r"\([^()]{0,20}\d{5}|(?<=[^\W\d])\W{0,3}\d{6}")


@dataclass(frozen=True)
class Cue:
    """One piece of evidence of who sent a document."""

    kind: CueKind
    key: str
    """The form in which it is compared."""
    text: str = field(compare=False)
    """As the page prints it."""
    box: Box | None = field(default=None, compare=False)
    heads: bool = field(default=False, compare=False)
    """Whether it is the name that heads a first page."""


def to_json(cues: Iterable[Cue]) -> str:
    return json.dumps([(cue.kind, cue.key, cue.text, cue.heads) for cue in dict.fromkeys(cues)])


def from_json(stored: str) -> list[Cue]:
    return [Cue(kind, key, text, None, heads) for kind, key, text, heads in json.loads(stored)]


def name_key(name: str) -> str:
    """A name without case, accents, punctuation, spacing, legal form, region or look-alikes."""
    words = words_of(_without_legal_form(QUALIFIER.sub(" ", name))) or words_of(name)
    return "".join(
        LOOK_ALIKE.sub(lambda found: "o" if found[0] == "0" else "i", word)
        for word in [word for word in words if word not in ("the", "and")] or words
    )


def name_in(line: str) -> str:
    """The part of a line that may be a name: what precedes the address or registration number."""
    first, *rest = SEPARATOR.split(REGISTRATION.split(line)[0])[0].split(",")
    return f"{first},{rest[0]}" if rest and is_legal_form(rest[0]) else first


def is_legal_form(text: str) -> bool:
    return ends_in_legal_form(text) and not words_of(_without_legal_form(text))


def ends_in_legal_form(name: str) -> bool:
    return bool(vocabulary.LEGAL_FORM.search(plain(name)))


def _without_legal_form(name: str) -> str:
    name = plain(name)
    while found := vocabulary.LEGAL_FORM.search(name):
        name = name[: found.start()]
    return name


def is_common(text: str) -> bool:
    """Whether a phrase, such as "Tax invoice no. 5", could come from anyone."""
    words = (word for word in words_of(text.replace(".", " ")) if word.isalpha() and len(word) > 1)
    is_acronym = re.search(r"(?:[A-Z]\.){3}", text)
    return vocabulary.COMMON_WORDS.issuperset(words) and not is_acronym


def is_title(text: str) -> bool:
    words = words_of(text)
    return len(words) <= 6 and not vocabulary.TITLES.isdisjoint(words)


def mail_cue(address: str) -> Cue:
    return Cue("mail", _internet_key(*address.rpartition("@")[::2]), address)


def cues_in(line: str) -> list[Cue]:
    """A line's numbers and domains, and its other phrases as addresses or plain text."""
    cues = []
    for part in SEPARATOR.split(PHONE_AFTER_ADDRESS.sub("|", line)):
        found = list(_identifiers(part))
        if found or DATE.search(plain(part)) or is_common(part):
            cues += found
        elif len(key := name_key(part)) >= SHORTEST_KEY and not vocabulary.BANK.search(plain(part)):
            cues.append(Cue("address" if re.search(r"\d", key) else "text", key, part.strip()))
    return cues


def _identifiers(part: str) -> Iterator[Cue]:
    text = DATE.sub("#", plain(part))
    for found in INTERNET.finditer(text):
        if found["host"].split(".")[0] not in PLATFORMS:
            yield Cue("domain", _internet_key(found["user"], found["host"]), found[0])
    text = INTERNET.sub("#", text)
    for found in IBAN.finditer(text):
        yield Cue("bank", found[0].replace(" ", ""), found[0].upper())
    text, end = IBAN.sub("#", text), 0
    for found in NUMBER.finditer(text):
        label, end = " ".join(words_of(text[end : found.start()])[-5:]), found.end()
        digits, kind = re.sub(r"\D", "", found[0]), _kind_of_number(label, found[0], text[end:])
        if kind and (kind != "phone" or len(digits) >= PHONE_DIGITS):
            key = digits[-PHONE_DIGITS:] if kind == "phone" else digits.lstrip("0")
            yield Cue(kind, key, found[0].strip("( "))


def _kind_of_number(label: str, number: str, after: str) -> CueKind | None:
    """Without a label, only the usual forms of phone and registration numbers count."""
    if vocabulary.PHONE.search(label) or number.lstrip("(").startswith("+"):
        return "phone"
    if not vocabulary.TITLES.isdisjoint(label.split()):
        return None  # as in "Tax invoice 000123"
    if vocabulary.TAX.search(label):
        return "tax"
    if vocabulary.ACCOUNT.search(label):
        return "bank"
    if re.fullmatch(r"\(?\d{3}[). -]+\d{3}[. -]\d{4}|\(?0\d{1,4}[) /-]+\d{3,4} ?\d{3,5}", number):
        return "phone"
    check_letter = re.match(r" ?- ?[a-z]\b", after)
    return "tax" if check_letter or (number[0] == "(" and after.startswith(")")) else None


def _internet_key(user: str | None, host: str) -> str:
    """The domain, or the whole address where anyone can have one at that domain."""
    provider, _, ending = host.partition(".")
    is_public = provider in PUBLIC_MAIL and len(ending) <= len("com.au")
    return f"{user}@{host}" if user and is_public else host
