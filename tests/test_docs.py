import doctest
import re
import runpy

import pytest
from workflow_runs import ROOT

import ccbench
from ccbench.methods.fitting import fit
from ccbench.methods.registry import METHODS

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "config/README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]


def test_the_api_page_is_that_of_the_docstrings():
    script = runpy.run_path(str(ROOT / "scripts/api_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/api_page.py"


@pytest.mark.parametrize("function", [ccbench.associate, ccbench.audit, ccbench.scan, ccbench.factors, fit])
def test_a_docstrings_example_gives_what_it_shows(function):
    [example] = doctest.DocTestFinder().find(function, globs={})
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_methods_page_links_each_doi_in_the_registry():
    page = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    cited = {doi for method in METHODS.values() for doi in re.findall(r"doi:([^\s;]+)", method.citation)}
    assert cited == set(re.findall(r"https://doi.org/([^)]+)", page))
    without = {
        name for name, method in METHODS.items() if "(20" in method.citation and "doi:" not in method.citation
    }
    assert without == {"ruv4", "ruvinv", "ruvrinv"}  # a technical report
