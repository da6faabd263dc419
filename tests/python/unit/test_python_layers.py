"""A package imports only from the layers below it. docs/architecture.md describes the layers."""

import ast
from graphlib import TopologicalSorter

from harness import ROOT

PACKAGE = ROOT / "src/wardcast"
# From top to bottom. The names in one layer must not import each other.
LAYERS = [
    {"cli"},
    {"project"},
    {"pipelines"},
    {"reporting"},
    {"experiments"},
    {"model_store"},
    {"metrics"},
    {"ml"},
    {"sources", "datasets"},
    {"parallel"},
    {"config", "formatting", "files", "logging", "software"},
    {"disclosure", "exceptions"},
]


def list_imports():
    """Return each module's imports of other modules of the package, including those inside functions."""
    paths = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")
    }
    imports = {}
    for module, path in paths.items():
        names = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
        imports[module] = {
            name.removeprefix("wardcast.") for name in names if name.startswith("wardcast.")
        } & paths.keys()
    return imports


def test_imports_go_only_to_lower_layers():
    depths = {name: depth for depth, names in enumerate(LAYERS) for name in names}
    edges = {
        (module.split(".")[0], imported.split(".")[0])
        for module, imports in list_imports().items()
        for imported in imports
    }
    assert ("pipelines", "ml") in edges
    assert [
        (source, target) for source, target in edges if source != target and depths[source] >= depths[target]
    ] == []


def test_modules_have_no_import_cycle():
    imports = list_imports()
    assert set(TopologicalSorter(imports).static_order()) == imports.keys()


def test_executors_do_not_import_each_other():
    imports = list_imports()
    for executor in ("parallel.local_executor", "parallel.dask_executor"):
        assert {name for name in imports[executor] if name.startswith("parallel")} == {"parallel.executor"}
