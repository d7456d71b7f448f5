import pytest

from inkdex.matching.senders.cues import Cue, cues_in, ends_in_legal_form, name_in, name_key
from inkdex.matching.senders.directory import Directory


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Tel: +44 (0)113 496 0101", [("phone", "4960101")]),
        ("(202) 555-0143", [("phone", "5550143")]),
        ("USt-IdNr.: DE 987 654 321", [("tax", "987654321")]),
        ("(519000-X)", [("tax", "519000")]),
        ("IBAN DE02 1203 0000 0000 2020 51", [("bank", "de02120300000000202051")]),
        ("https://www.Alder.example/pay | sales@alder.example", [("domain", "alder.example")] * 2),
        ("pat@gmail.com", [("domain", "pat@gmail.com")]),
        ("4 Quay Road, Tel 0113 4960101", [("phone", "4960101")]),
        ("Tax invoice no. 00012345", []),
        ("Leeds, 12.03.2024", []),
        ("Thank you for your business", []),
    ],
)
def test_a_lines_cues(line, expected):
    assert [(cue.kind, cue.key) for cue in cues_in(line)] == expected


@pytest.mark.parametrize(
    "line",
    ["Müller & Co. KG", "MULLER, Inc., 4 Quay Road", "Mu1ler SDN.BHD. (123456-X)", "Muller S.A."],
)
def test_spellings_of_a_company_share_a_key(line):
    assert ends_in_legal_form(name := name_in(line))
    assert name_key(name) == name_key("Muller")


def cues(**texts):
    return [Cue(kind, name_key(text), text) for kind, text in texts.items()]


def test_a_misread_name_needs_a_second_cue_and_another_number_is_another_name():
    directory = Directory()
    directory.add("Mill", cues(company="Harbour Mill 24 Ltd", phone="4960101"))
    assert directory.decide(cues(company="Harbour Mill 24 Ltd")).name == "Mill"
    assert directory.decide(cues(company="Harbonr Mill 24 Ltd")).name is None
    assert directory.decide(cues(company="Harbonr Mill 24 Ltd", phone="4960101")).name == "Mill"
    assert directory.decide(cues(company="Harbour Mill 25 Ltd", phone="4960101")).name is None


def test_a_shared_cue_counts_for_nothing():
    directory = Directory()
    for name, phone in (("North", "1111111"), ("South", "2222222")):
        directory.add(name, cues(company="Harbour Mill Ltd", phone=phone, address=f"1 {name} Road"))
    assert directory.decide(cues(company="Harbour Mill Ltd")).reasons == ()
    assert directory.decide(cues(company="Harbour Mill Ltd", phone="2222222")).suggestion == "South"
