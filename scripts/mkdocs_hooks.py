"""Adapts the plain files and the docstrings to the site that MkDocs builds.

The site also gets the README and some other files from outside docs/. Links are written for the
repository, and are rewritten here, since in the site docs/ and the root are one folder.
"""

import inspect
import pkgutil
import posixpath
import re
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import box_keras

ROOT = Path(__file__).parents[1]
OUTSIDE = (
    *("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "results/tables.md", "results/*.png"),
    *("examples/*.*", "box_keras/data/wordnet_data/LICENSE"),
)
_LINK = re.compile(r'(\]\(|<img src=")(?!\w+:)([^)"#\s]+)')
_EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> None:
    for pattern in OUTSIDE:
        for path in ROOT.glob(pattern):
            name = path.relative_to(ROOT).as_posix()
            files.append(File(name, str(ROOT), config.site_dir, config.use_directory_urls))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    folder = Path(str(page.file.abs_src_path)).resolve().parent

    def in_the_site(link: re.Match[str]) -> str:
        target = (folder / link[2]).resolve().relative_to(ROOT.resolve()).as_posix()
        start = posixpath.dirname(page.file.src_uri)
        return link[1] + posixpath.relpath(target.removeprefix("docs/"), start)

    return _LINK.sub(in_the_site, markdown)


class PlainDocstrings(griffe.Extension):
    """Prepares what the API reference shows."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        """Fences the examples, as Markdown would take `>>>` for a quotation."""
        if obj.docstring:
            obj.docstring.value = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        """Shows a default's value in place of its constant's name."""
        # Other modules may need an extra, and the layers inherit from classes that are not public.
        is_shown = set(func.path.split(".")) & {"layers", *dir(box_keras)}
        for parameter in func.parameters if is_shown else ():
            default = parameter.default
            if isinstance(default, griffe.Expr) and default.canonical_name.isupper():
                actual = inspect.signature(pkgutil.resolve_name(func.path)).parameters
                parameter.default = repr(actual[parameter.name].default)
