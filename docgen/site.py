"""MkDocs hooks. Links are written for the repository, so the site takes in whatever they lead to outside docs/."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

# MkDocs loads this file by its path, outside its package.
_ROOT = Path(__file__).resolve().parent.parent
_CODE_OR_LINK = re.compile(r"^```.*?^```|\]\((?![a-z]+:)(?P<path>[^)#\s]+)(?P<fragment>#[^)]*)?\)", re.M | re.S)
_LANGUAGES = {".py": "python", ".toml": "toml", ".yaml": "yaml"}

_origins: dict[str, str] = {}
"""For each page of the site, its path in the repository."""


def on_files(files: Files, config: MkDocsConfig) -> None:
    _origins.clear()
    _origins.update({file.src_uri: f"docs/{file.src_uri}" for file in files.documentation_pages()})
    wanted = ["README.md", *(path for origin in _origins.values() for path in _linked_from(origin))]
    for path in wanted:
        # A link to nothing is left for MkDocs to report.
        if path.startswith(("docs/", "../")) or _in_site(path) in _origins or not (_ROOT / path).exists():
            continue
        _origins[_in_site(path)] = path
        inclusion = InclusionLevel.INCLUDED if path.endswith(".md") else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, _in_site(path), content=_as_markdown(path), inclusion=inclusion))
        wanted += _linked_from(path)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    here = page.file.src_uri

    def moved(link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        target = _in_site(_resolved(link["path"], _origins[here]))
        return f"]({posixpath.relpath(target, posixpath.dirname(here) or '.')}{link['fragment'] or ''})"

    # The README's picture is HTML, for its width.
    return _CODE_OR_LINK.sub(moved, markdown).replace('<img src="docs/', '<img src="')


def _in_site(path: str) -> str:
    if path == "README.md":
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    if path.endswith(".md"):
        # Beside security.md, SECURITY.md would be the same file on some systems.
        return path if "/" in path else f"project/{path}"
    return f"source/{path}.md"


def _resolved(link: str, origin: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), link))


def _linked_from(origin: str) -> list[str]:
    return [_resolved(link["path"], origin) for link in _CODE_OR_LINK.finditer(_as_markdown(origin)) if link["path"]]


def _as_markdown(path: str) -> str:
    source = _ROOT / path
    if source.is_dir():
        names = sorted(each.name for each in source.iterdir() if each.is_file())
        # The contract is megabytes of JSON, which a gateway shows better at /docs.
        items = (f"`{name}`" if name.endswith(".json") else f"[{name}]({source.name}/{name})" for name in names)
        return f"# {path}/\n\n" + "".join(f"- {item}\n" for item in items)
    text = source.read_text(encoding="utf-8")
    return text if source.suffix == ".md" else f"# {path}\n\n```{_LANGUAGES.get(source.suffix, '')}\n{text}```\n"
