"""Declares how a fitted class maps to the model store's file format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class BytesCodec:
    """Stores one attribute, such as a library's booster, as bytes. It must not use pickle."""

    # Takes the object that has the attribute.
    dump: Callable[[Any], bytes]
    # Returns the attribute's value.
    load: Callable[[bytes], Any]


@dataclass(frozen=True)
class StoredType:
    """`kind` and the keys of `attributes` are written to files, so they must never change."""

    kind: str
    python_type: type
    # The key in the file -> the attribute of `python_type`, which its constructor also takes.
    attributes: Mapping[str, str]
    # The key in the file -> its codec. Other values are arrays, JSON values or stored types.
    codecs: Mapping[str, BytesCodec] = field(default_factory=dict)
    # Returns the values of optional keys, given the other keys. A value equal to its default is not written.
    get_defaults: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda _: {}
