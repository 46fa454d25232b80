"""Results as JUnit XML, which CI services display."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from triage.errors import InvalidInput
from triage.testing.replay.player import Play

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(plays: list[Play], path: Path) -> None:
    outcomes = [play.outcome for play in plays]
    totals = {
        "tests": str(len(plays)),
        "failures": str(outcomes.count("failed")),
        "errors": "0",
        "skipped": str(outcomes.count("skipped")),
        "time": f"{sum(play.seconds for play in plays):.3f}",
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals, name="triage replay").extend([_case(play) for play in plays])
    indent(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise InvalidInput(f"--junit {path}: {error.strerror}") from error


def _case(play: Play) -> Element:
    file = _storable(str(play.conversation.path))
    name = file if play.copy == 1 else f"{file} (copy {play.copy})"
    case = Element("testcase", name=name, classname=play.desk, file=file, time=f"{play.seconds:.3f}")
    if play.skipped:
        SubElement(case, "skipped", message=_storable(play.skipped))
    elif play.failures:
        failure = SubElement(case, "failure", message=_storable(play.failures[0]))
        failure.text = _storable("\n".join(play.failures))
    return case


def _storable(text: str) -> str:
    """XML can't hold control characters, even as entities."""
    return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
