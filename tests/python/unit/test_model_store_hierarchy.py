"""A stored model at a site that differs from the training site in having `concept_ancestor`."""

import pytest

from wardcast.exceptions import ValidationError
from wardcast.model_store.hierarchy import check_hierarchy
from wardcast.model_store.model import Site


def test_hierarchy_mismatch_raises_for_outcome_and_warns_for_feature():
    metadata = {"dictionary": {"entries": {"dialysis": {}}, "expanded": ["dialysis"]}}
    eligibility = {"requires": [], "excludes": [], "coded_in_stay": []}

    def make_site(outcome, expanded):
        settings = {"study": "s", "anchor": {}, "outcome": outcome, "eligibility": eligibility}
        return Site("", False, settings, {"expanded": expanded}, None)

    assert check_hierarchy(metadata, make_site({"event": "dialysis"}, ["dialysis"])) is None
    assert check_hierarchy(metadata, make_site({}, [])).endswith("differ from training: dialysis")
    with pytest.raises(ValidationError, match="only the training site has concept_ancestor"):
        check_hierarchy(metadata, make_site({"event": "dialysis"}, []))
