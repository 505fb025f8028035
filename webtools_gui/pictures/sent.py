"""The images in the body of a request to a model, whichever provider's it is."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_TYPE_KEYS = ("media_type", "mimeType", "mime_type")
_URL_KEYS = ("image_url", "url")


def images_in(body: str) -> list[bytes]:
    """Those that the body holds itself, in order. One that it only links to is never fetched."""
    images = []
    with suppress(ValueError, RecursionError):
        for encoded in encoded_images(json.loads(body)):
            with suppress(ValueError):  # Google's SDK writes the URL-safe alphabet, which may lack padding.
                images.append(base64.b64decode(encoded + "==", altchars=b"-_"))
    return images


def encoded_images(part: Any) -> Iterator[str]:
    """Those in a parsed body, or in a part of one, still as base64."""
    if isinstance(part, list):
        for each in part:
            yield from encoded_images(each)
    elif isinstance(part, dict):
        is_image = any(str(part.get(key)).startswith("image/") for key in _TYPE_KEYS)
        for key, value in part.items():
            if key == "data" and is_image and isinstance(value, str):  # Anthropic, Gemini and pydantic-ai
                yield value
            elif key in _URL_KEYS and isinstance(value, str) and value.startswith("data:image/"):  # OpenAI
                yield value.partition(",")[2]
            elif key == "images" and isinstance(value, list):  # Ollama
                yield from (each for each in value if isinstance(each, str))
            else:
                yield from encoded_images(value)
