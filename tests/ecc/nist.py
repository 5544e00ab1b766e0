"""NIST's CAVP vectors, as the package cryptography_vectors ships them."""

import re

from cryptography_vectors import open_vector_file


def records(path, section):
    """Each paragraph of `NAME = VALUE` lines under the heading [section], up to the next heading like it."""
    with open_vector_file(path, "r") as file:
        text = file.read().partition(f"[{section}]")[2]
    body = re.split(r"^\[[PKB]-", text, flags=re.MULTILINE)[0]
    found = (dict(re.findall(r"^(\w+) = (\w+)", each, re.MULTILINE)) for each in body.split("\n\n"))
    return [each for each in found if len(each) > 1]
