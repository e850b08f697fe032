"""Prints the licences of all that the binary holds, and fails on one that MIT cannot carry."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "IJG",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}
# Unchanged, these ask only for their notice and a way to their source.
ACCEPTED = {"option-ext": "MPL-2.0", "tzf-dist": "MIT AND ODbL-1.0"}
BUILDS = [
    ["-p", "geoloupe"],
    ["-p", "geoloupe-app", "-F", "hydrate", "--target", "wasm32-unknown-unknown"],
]


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, text=True)


def is_permissive(expression: str) -> bool:
    """Reads an SPDX expression, innermost brackets first."""
    while "(" in expression:
        expression = re.sub(
            r"\(([^()]*)\)", lambda inner: "MIT" if is_permissive(inner[1]) else "NO", expression
        )
    choices = re.split(r" OR |\s*/\s*", expression)
    return any(set(choice.split(" AND ")) <= PERMISSIVE for choice in choices)


def main() -> None:
    trees = (
        cargo("tree", "-e", "normal,no-proc-macro", "--prefix", "none", *own) for own in BUILDS
    )
    linked = {tuple(line.split()[:2]) for tree in trees for line in tree.splitlines()}
    holders = {(ROOT / "public/vendor/maplibre-gl.LICENSE.txt").read_text(): ["MapLibre GL JS"]}
    holders[(ROOT / "public/vendor/terra-draw.LICENSE.txt").read_text()] = ["Terra Draw"]
    refused = []
    for package in json.loads(cargo("metadata", "--format-version", "1", "--all-features"))[
        "packages"
    ]:
        if package["source"] is None or (package["name"], f"v{package['version']}") not in linked:
            continue
        name = f"{package['name']} {package['version']} ({package['license']})"
        licence = package["license"] or "none"
        if not is_permissive(licence) and ACCEPTED.get(package["name"]) != licence:
            refused.append(name)
        files = sorted(Path(package["manifest_path"]).parent.iterdir())
        notices = [own for own in files if re.match("licen[cs]e|copying|notice", own.name.lower())]
        texts = [own.read_text(errors="replace") for own in notices if own.is_file()]
        for text in texts or ["These crates name their licence, and ship no text of it."]:
            holders.setdefault(text, []).append(name)
    if refused:
        sys.exit(f"not known to be permissive: {', '.join(refused)}")
    for text, names in holders.items():
        print("=" * 80, *names, "", text, sep="\n")


if __name__ == "__main__":
    main()
