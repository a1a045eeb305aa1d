import pytest

from ontology.errors import InputError
from ontology.model import load_ontology
from ontology.wordnet import extend_forms

# Each synset: its words, then its pointers. A word's senses are in the order given here.
NOUNS = {
    "boat": ("skiff dinghy", [("~", "rowboat"), ("~i", "bounty")]),
    "rowboat": ("rowing_boat", [("~", "scull"), ("@", "boat")]),
    "scull": ('scull o"boat', [("~", "boat")]),
    "bounty": ("Bounty", []),
    "shower": ("skiff flurry", []),
    "hatchet": ("axe hatchet", []),
}
VERBS = {"dismiss": ("axe lay_off", []), "glide": ("skiff glide", [])}
ATTESTED = {("verb", "axe"), ("verb", "skiff")}

OWN = """
@prefix kb: <https://factwire.example/kb#> .
@prefix my: <https://mine.example/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
my:Skiff rdfs:subClassOf kb:Product ; rdfs:label "skiff" .
kb:Axing rdfs:subClassOf kb:Term ; skos:altLabel "axe" .
kb:Unheard rdfs:subClassOf kb:Term ; skos:altLabel "zzyzx" .
"""


def write_part(folder, part, synsets):
    width = 200
    offsets = {key: f"{width * number:08}" for number, key in enumerate(synsets, 1)}
    lines, senses = ["  1 A licence comes first."], {}
    for key, (text, pointers) in synsets.items():
        words = text.split()
        links = "".join(f" {symbol} {offsets[target]} {part[0]} 0000" for symbol, target in pointers)
        lines.append(
            f"{offsets[key]} 00 {part[0]} {len(words):02x} {' 0 '.join(words)} 0 {len(pointers):03}{links}"
            f' | meaning of {key}; "an example"'
        )
        for word in words:
            senses.setdefault(word.lower(), []).append(offsets[key])
    (folder / f"data.{part}").write_bytes("".join(line.ljust(width - 1) + "\n" for line in lines).encode())
    index = [
        f"{word} {part[0]} {len(at)} 2 @ ~ {len(at)} {int((part, word) in ATTESTED)} {' '.join(at)}"
        for word, at in sorted(senses.items())
    ]
    (folder / f"index.{part}").write_text("\n".join([lines[0], *index]) + "\n")


@pytest.fixture
def wordnet(tmp_path):
    write_part(tmp_path, "noun", NOUNS)
    write_part(tmp_path, "verb", VERBS)
    return tmp_path


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.ttl").write_text(OWN)
    return load_ontology(folder)


def test_saved_output_extends_the_concepts_in_any_namespace(wordnet, ontology, tmp_path):
    (tmp_path / "own.ttl").write_text(OWN)
    (tmp_path / "more.ttl").write_text(extend_forms(wordnet, ontology, ["Skiff", "kb:Axing", "Unheard"], depth=10**9))
    forms = load_ontology(tmp_path).forms
    assert set(forms["Skiff"]) == {"skiff", "dinghy", "rowing boat", "scull", 'o"boat'}
    assert set(forms["Axing"]) == {"axe", "lay off"}
    assert forms["Unheard"] == ("zzyzx",)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ['"dinghy", "rowing boat" .']),
        ({"depth": 0}, ['"dinghy" .']),
        ({"depth": 0, "senses": 2}, ['"dinghy" .', '"flurry" .']),
    ],
)
def test_depth_and_senses(wordnet, ontology, options, expected):
    lines = extend_forms(wordnet, ontology, ["Skiff"], **options).splitlines()
    assert [line.partition("skos:altLabel ")[2] for line in lines if "altLabel" in line] == expected


def test_says_where_words_come_from(wordnet, ontology):
    turtle = extend_forms(wordnet, ontology, ["Axing", "Unheard"])
    assert '# axe (verb): meaning of dismiss\nkb:Axing skos:altLabel "lay off" .' in turtle
    assert "# WordNet adds nothing to Unheard." in turtle


@pytest.mark.parametrize(("concept", "cause"), [("skif", "did you mean Skiff"), ("Apple", "namesakes")])
def test_refuses_what_is_no_class_or_relation(wordnet, ontology, concept, cause):
    with pytest.raises(InputError, match=cause):
        extend_forms(wordnet, ontology, [concept])


def test_names_a_missing_file(ontology, tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*index\.noun"):
        extend_forms(tmp_path, ontology, ["Skiff"])


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [("data.noun", b"\n", b"\r\n", "line ends"), ("index.noun", b"skiff n 2 2", b"skiff n 2 x", "damaged at 'skiff'")],
)
def test_names_a_damaged_file(wordnet, ontology, name, old, new, cause):
    file = wordnet / name
    file.write_bytes(file.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        extend_forms(wordnet, ontology, ["Skiff"])
