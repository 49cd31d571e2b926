import re
from pathlib import Path

from docs.reference import pages

ROOT = Path(__file__).parent.parent


def test_the_references_are_up_to_date():
    for name, text in pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "Run `make reference`."


def test_links_between_pages_lead_somewhere():
    links = [
        (page, target)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\(([^):#]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert links and not [
        (page.name, target) for page, target in links if not (page.parent / target).exists()
    ]
