"""Encodes fitted objects as JSON and numeric arrays. Decoding instantiates only the STORED_TYPES."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wardcast.model_store.format import STORED_TYPES

_BY_KIND = {stored_type.kind: stored_type for stored_type in STORED_TYPES}
_BY_PYTHON_TYPE = {stored_type.python_type: stored_type for stored_type in STORED_TYPES}

# One flat array per dtype, because a model has thousands of small arrays.
type Arrays = dict[str, NDArray[Any]]


def encode(value: Any, existing: Arrays | None = None) -> tuple[Any, Arrays]:
    """Return the JSON and arrays of `value`. The arrays start with `existing`, so its offsets stay valid."""
    chunks = {name: [array] for name, array in (existing or {}).items()}
    sizes = {name: array.size for name, array in (existing or {}).items()}

    def encode_value(value: Any) -> Any:
        match value:
            case np.ndarray():
                name = value.dtype.name
                start = sizes.get(name, 0)
                sizes[name] = start + value.size
                chunks.setdefault(name, []).append(value.ravel())
                return {"kind": "array", "type": name, "start": start, "shape": list(value.shape)}
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case tuple() | list():
                return [encode_value(item) for item in value]
            case dict():
                return {"kind": "mapping", "items": {key: encode_value(item) for key, item in value.items()}}
        stored_type = _BY_PYTHON_TYPE[type(value)]
        content = {key: getattr(value, attribute) for key, attribute in stored_type.attributes.items()}
        content |= {
            key: np.frombuffer(codec.dump(value), np.uint8) for key, codec in stored_type.codecs.items()
        }
        for key, default in stored_type.get_defaults(content).items():
            if content[key] == default:
                del content[key]
        return {"kind": stored_type.kind} | {key: encode_value(item) for key, item in content.items()}

    return encode_value(value), {name: np.concatenate(arrays) for name, arrays in chunks.items()}


def decode(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return tuple(decode(item, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    kind = value["kind"]
    if kind == "array":
        return arrays[value["type"]][value["start"] :][: int(np.prod(value["shape"]))].reshape(value["shape"])
    if kind == "mapping":
        return {key: decode(item, arrays) for key, item in value["items"].items()}
    stored_type = _BY_KIND[kind]
    content = {key: decode(item, arrays) for key, item in value.items() if key != "kind"}
    content |= {key: codec.load(content[key].tobytes()) for key, codec in stored_type.codecs.items()}
    content = {**stored_type.get_defaults(content), **content}
    return stored_type.python_type(**{stored_type.attributes[key]: item for key, item in content.items()})
