"""The man pages, as groff shows them."""

import re

import pytest

from lab import paths


def render(lab, page):
    """On lines so long that no word is broken."""
    result = lab.run(["groff", "-ww", "-t", "-man", "-Tascii", "-P-cbou", "-rLL=2000n", page])
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize("page", sorted(paths.SOURCE.glob("docs/man/*")), ids=lambda p: p.name)
def test_a_page_has_no_fault(lab, page):
    assert re.search(rf"^NAME\n +{page.stem} - ", render(lab, page), re.M)


def test_the_page_of_options_has_every_word_of_the_manuals(lab):
    page = lab.path / "man/ibcounters.conf.5"
    lab.run(["make", "-C", paths.SOURCE, f"BUILD={lab.path}", page])
    shown = render(lab, page)
    source = (paths.SOURCE / "docs/options.md").read_text()
    # Without its title, the headings of its tables, and the targets of its links.
    source = re.sub(r"\A.*|^\|.*\n\|---.*|\]\(.*?\)", "", source, flags=re.M)

    words = iter(re.findall(r"\w+", shown.lower()))
    assert [word for word in re.findall(r"\w+", source.lower()) if word not in words] == []
    assert not re.search(r"`|\]\(|\*\*|^ *[|#] ?[-#|]", shown, re.M)
    assert re.search(r"^ +MadTimeout \(default: 0\.2\)\n +Seconds to wait", shown, re.M)
    assert "extensions such as \\b work" in re.sub(" +", " ", shown)
