"""Which element of the new version each element of the old one is, decided without healing.

An element's key is its link's address, or its field's name, or else its words. Elements with one key are the
same in both versions. `labels.toml` pairs the rest, and corrects those that share a key by chance.
"""

import tomllib
from collections import Counter
from pathlib import Path

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text(encoding="utf-8"))


def keys_of(page):
    """Return a key for each fingerprint. Links to one address share theirs, as they do the same."""
    seen, keys = Counter(), []
    for mark in page:
        if mark.href and not mark.href.endswith("#") and not mark.href.startswith("javascript:"):
            keys.append(mark.href)
            continue
        key = (
            f"name={mark.name}"
            if mark.name
            else (mark.text or mark.placeholder)[:40].strip() or f"<{mark.tag}>"
        )
        seen[key] += 1
        keys.append(key if seen[key] == 1 else f"{key} #{seen[key]}")
    return keys


def successors(application, path, key, new_keys):
    """Return the indexes that are right on the new page: none, if it no longer shows the element."""
    labels = LABELS.get(application, {})
    labelled = (labels.get("any page", {}) | labels.get(path, {})).get(key)
    assert labelled is not None or key in new_keys, f"{application} {path}: {key!r} needs a label"
    assert set(labelled or ()) <= set(new_keys), f"{application} {path}: {labelled} is not on the page"
    right = [key] if labelled is None else labelled
    return {index for index, each in enumerate(new_keys, 1) if each in right}
