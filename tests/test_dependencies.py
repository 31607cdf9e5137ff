"""pyproject.toml against the source. Many imports wait inside functions, where a trial install would miss them."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
IMPORT = re.compile(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?(?:$|  #)|from (\w+)[\w.]* import )", re.MULTILINE)


def names(requirements):
    return {re.match(r"[\w-]+", one)[0].lower().replace("_", "-") for one in requirements}


def test_the_dependencies_are_just_what_the_source_imports():
    sources = [path for folder in ("app", "pages", "vlparse_core") for path in (ROOT / folder).rglob("*.py")]
    modules = {"".join(found) for path in sources for found in IMPORT.findall(path.read_text("utf-8"))}
    optional = {"spacy", "triton"}  # An extra, and a part of torch on Linux.
    outside = modules - sys.stdlib_module_names - optional - {"vlparse_app", "vlparse_core"}
    providers = packages_distributions()
    assert names(providers[module][0] for module in outside) == names(PROJECT["dependencies"])


def test_each_dependency_has_a_tested_version():
    pins = [line for line in (ROOT / "requirements.txt").read_text("utf-8").splitlines() if "==" in line]
    extras = [one for extra in PROJECT["optional-dependencies"].values() for one in extra]
    assert names(pins) == names(PROJECT["dependencies"] + extras) - {"vlparse"}
