import pytest

from agrisearch.errors import InputError
from agrisearch.ontology.seeds import pick_seeds

SOURCES = """
x:portal :url "http://portal.example/" ; :covers :农业 ; :region "全国" .
x:home :url "http://home.example/" ; :covers :农业 ; :region "江西" .
x:away :url "http://away.example/" ; :covers :农业 ; :region "甘肃" .
x:crops :url "http://crops.example/" ; :covers :作物 ; :region "全国" .
x:rice :url "http://rice.example/" ; :covers :水稻 ; :region "全国" .
x:potato :url "http://potato.example/" ; :covers :马铃薯 ; :region "全国" .
"""


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("水稻", ["rice", "crops", "home", "portal"]),
        ("rice blast", ["rice", "crops", "home", "portal"]),
        ("作物", ["crops", "potato", "rice", "home", "portal"]),
        (None, ["home", "crops", "portal", "potato", "rice"]),
    ],
)
def test_a_section_on_the_topic_comes_before_a_portal(folder, topic, expected):
    assert [seed.label for seed in pick_seeds(folder.load(SOURCES), topic, "江西省")] == expected


def test_a_seed_says_why(folder):
    seed = pick_seeds(folder.load(SOURCES), "水稻", "")[1]
    assert seed.reason == ("covers 作物, which includes 水稻; national", "涵盖作物，其中包括水稻；全国")


def test_an_unknown_topic_gets_near_names(bundled):
    with pytest.raises(InputError, match="稻瘟病"):
        pick_seeds(bundled, "稻温病", "")
