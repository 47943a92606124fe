"""An MkDocs hook that adds what lies outside docs/, so that links work as they do in a checkout.

The README becomes the first page, and each file or folder that a page links to becomes one too.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs_autorefs import AutorefsExtension

SITE = Path(__file__).resolve().parent
DOCS = SITE.parent
ROOT = DOCS.parent
DOXYGEN = ROOT / "build/doxygen"
TARGET = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")


def address(path: Path) -> str:
    """All pages lie in one folder of the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return "-".join(path.relative_to(ROOT).parts).removesuffix(".md") + ".md"


def markdown(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text("utf-8")
    title = f"# {path.relative_to(ROOT)}\n\n"
    if path.is_file():
        return f"{title}````{path.suffix[1:]}\n{path.read_text('utf-8')}````\n"
    if (path / "README.md").exists():
        return markdown(path / "README.md")
    names = sorted(child.name for child in path.glob("[!._]*"))
    return title + "".join(f"- [{name}]({name})\n" for name in names)


def on_config(config: MkDocsConfig) -> None:
    """In the manual, [point][coordinate] is the shape of an array, and no link."""
    config.markdown_extensions = [
        each for each in config.markdown_extensions if not isinstance(each, AutorefsExtension)
    ]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    sources = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
    for source in sources:  # It grows as links lead on.
        folder = source if source.is_dir() else source.parent

        def follow(link: re.Match[str], folder: Path = folder) -> str:
            target = (folder / link[0]).resolve()
            if not target.exists():
                return link[0]  # MkDocs reports it.
            if target not in sources and not target.is_relative_to(DOCS):
                sources.append(target)
            return address(target)

        text = TARGET.sub(follow, markdown(source))
        if page := files.get_file_from_path(address(source)):
            page.content_string = text
        else:
            unlisted = InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, address(source), content=text, inclusion=unlisted))

    for path in [*SITE.glob("*.md"), *SITE.glob("*.css")]:
        files.append(File.generated(config, path.name, abs_src_path=str(path)))
    for path in DOXYGEN.rglob("*.*"):
        uri = path.relative_to(DOXYGEN).as_posix()
        files.append(File.generated(config, uri, abs_src_path=str(path)))
    return files
