"""The bundled ontology, through the real command."""

from agrisearch.ontology.folder import CATALOG, catalog_entries
from agrisearch.ontology.reasoning import has_java
from tests.support import json_lines, run_cli


def test_it_passes_check_and_the_reasoner(workspace):
    options = ["--reason"] if has_java() else []
    *findings, summary = json_lines(run_cli("-w", workspace.folder, "ontology", "check", "--json", *options))
    assert findings == []
    assert summary["concepts"] >= 2000


def test_protege_finds_every_module_from_the_users_file(template):
    folder, files = template.ontology.folder, template.ontology.facts()
    catalog = catalog_entries(folder / CATALOG)
    opened = ["my-ontology.ttl"]
    for name in opened:
        for iri in (iri for it in files[name].values() for iri in it.get("imports", ())):
            other = catalog[iri].relative_to(folder).as_posix()
            assert iri in files[other]
            opened += [other] * (other not in opened)
    assert sorted(opened) == sorted(files)


def test_expand_composes_names_and_inherits_no_cause(workspace):
    texts = ["西红柿早疫病", "tomato early blight", "地瓜", "藜麦青枯病", "手机"]
    done = run_cli("-w", workspace.folder, "ontology", "expand", "--json", *texts)
    chinese, english, shared, unlisted, none = (line["concepts"] for line in json_lines(done))
    assert chinese == english
    assert chinese[0]["label"] == "番茄早疫病"
    assert "番茄" in chinese[0]["related"]
    assert [concept["label"] for concept in shared] == ["甘薯", "豆薯"]
    assert unlisted[-1]["label"] == "青枯病"
    assert unlisted[-1]["causes"] == unlisted[-1]["controls"] == none == []


def test_commands_import_accept_and_fail_on_a_clash(workspace, tmp_path):
    def run(*arguments, **options):
        return run_cli("-w", workspace.folder, "ontology", *arguments, **options)

    sheet = tmp_path / "来源.csv"
    sheet.write_text("网址,涵盖\nhttp://rice.example/,水稻\n", encoding="utf-8")
    done = run("import", tmp_path / "absent.owl", sheet, check=False)
    assert done.returncode == 1
    assert "absent.owl" in done.stderr
    assert json_lines(run("seeds", "--topic", "rice", "--json"))[0]["url"] == "http://rice.example/"
    assert "洋芋果果" in run("accept", "洋芋果果", "--name-of", "土豆").stdout
    with (workspace.ontology.folder / "my-ontology.ttl").open("a", encoding="utf-8") as file:
        file.write(':甘薯 skos:altLabel "洋芋果果"@zh .\n')
    done = run("check", check=False)
    assert done.returncode == 1
    assert "洋芋果果" in done.stdout
