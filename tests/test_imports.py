import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle_even_for_types():
    graph = grimp.build_graph("seewhy", cache_dir=None)
    # The package's own module only re-exports, for type checkers, and gives the version.
    imports = {module: graph.find_modules_directly_imported_by(module) - {"seewhy"} for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)
