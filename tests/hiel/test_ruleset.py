import pytest

from hiel.parser import parse_groups
from hiel.ruleset import FORMAT, load_rules, rule_set, save_rules
from ontology.errors import InputError

RULE = '($sub, kb:hasCEO, $obj) :- $sub:=Company "’s" "président" $obj:=Person ;\n'
TEXT = f"GROUP kb:hasCEO bias = -2 ;\n\n# Müller's rule\n+1.50 {RULE}"


def folder_with(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.hiel").write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, ontology, encoding, newline):
    (tmp_path / "MINE.HIEL").write_text(f"\n{TEXT} \t\n\n", encoding=encoding, newline=newline)
    assert load_rules(tmp_path, ontology) == rule_set(parse_groups(TEXT, ontology))


def test_empty_files_and_what_editors_leave_behind_do_no_harm(tmp_path, ontology):
    folder_with(tmp_path, mine=TEXT, empty="", **{"._mine": "\0\5\26\7"})
    assert load_rules(tmp_path, ontology) == load_rules(tmp_path / "mine.hiel", ontology)


def test_saved_rules_load_back_and_carry_their_format(tmp_path, ontology):
    rules = rule_set(parse_groups(TEXT, ontology))
    save_rules(rules, tmp_path / "new")
    assert (tmp_path / "new" / "hasCEO.hiel").read_text("utf-8").startswith(f"# factwire rules, format {FORMAT}\n")
    assert load_rules(tmp_path / "new", ontology) == rules


def test_a_later_format_is_refused(tmp_path, ontology):
    with pytest.raises(InputError, match="upgrade factwire"):
        load_rules(folder_with(tmp_path, mine=f"# factwire rules, format {FORMAT + 1}\n{TEXT}"), ontology)


def test_a_folder_without_rules_is_refused(tmp_path, ontology):
    with pytest.raises(InputError, match=r"no \.hiel files"):
        load_rules(tmp_path / "missing", ontology)
    with pytest.raises(InputError, match=r"no rules in .*mine\.hiel"):
        load_rules(folder_with(tmp_path, mine="# nothing yet"), ontology)


def test_written_rules_and_classes_join_a_learned_group_under_its_numbers(tmp_path, ontology):
    folder_with(tmp_path, a=f"GROUP kb:hasCEO subjects = Company | Institution ;\n{RULE}", b=TEXT, c=RULE)
    group = load_rules(tmp_path, ontology).groups["hasCEO"]
    assert (group.bias, group.subjects, len(group.rules)) == (-2, ("Company", "Institution"), 3)


def test_two_files_cannot_give_one_group_different_numbers(tmp_path, ontology):
    with pytest.raises(InputError, match=r"a\.hiel and .*b\.hiel both set"):
        load_rules(folder_with(tmp_path, a="GROUP kb:hasCEO accept = 0.5 ;", b=TEXT), ontology)


def test_one_file_can_declare_a_relation_for_another(tmp_path, ontology):
    folder_with(tmp_path, a="($a, employs, $b) :- $a $b ;", b="GROUP employs subjects = Company objects = Person ;")
    assert [(one.name, one.range) for one in load_rules(tmp_path, ontology).relations] == [("employs", "Person")]


def test_the_mistakes_of_all_files_are_told_at_once(tmp_path, ontology):
    folder_with(tmp_path, a=RULE.replace("Company", "Compny"), b="\n" + RULE.replace("Person", "Persn"))
    with pytest.raises(InputError, match=r"a\.hiel:1:34: .*Company\?\n.*b\.hiel:2:.*Person\?"):
        load_rules(tmp_path, ontology)


def test_the_cache_of_large_rule_sets_follows_edits_survives_damage_and_stays_small(tmp_path, ontology, monkeypatch):
    cache = tmp_path / "cache"
    monkeypatch.setattr("hiel.ruleset.user_cache_path", lambda _: cache)
    for weight in range(10):
        folder_with(tmp_path, mine=f"#{' ' * 30_000}\n\n{weight} {RULE}")
        parsed, cached = load_rules(tmp_path, ontology), load_rules(tmp_path, ontology)
        assert cached == parsed
        assert cached.groups["hasCEO"].rules[0].weight == weight
    assert 0 < len(list(cache.iterdir())) < 10
    for file in cache.iterdir():
        assert b"lark" not in file.read_bytes()
        file.write_bytes(file.read_bytes()[:50])
    assert load_rules(tmp_path, ontology) == parsed
