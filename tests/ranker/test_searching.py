import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agrisearch.document import Status
from agrisearch.errors import InputError
from agrisearch.ranker.language import parse
from agrisearch.ranker.request import Filters
from agrisearch.store import documents, edits
from tests.support import found, json_lines, run_cli


@pytest.fixture
def notices(fill):
    def notice(title, url, date, **more):
        return {"title": title, "text": f"{title}，请注意防治。", "url": url, "date": date, **more}

    return fill(
        a=notice(
            "早稻稻瘟病",
            "http://nync.jx.example/a",
            "2024-05-01",
            region="江西",
            fields={"number": "赣农〔2024〕3号"},
        ),
        b=notice("水稻纹枯病", "http://www.hn.example/b", "2025-02-28", region="湖南", file_type="pdf"),
        c=notice("小麦赤霉病", "http://jx.example/c", "2025-03-01", region="江西"),
        d=notice("土豆晚疫病", None, None),
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("防治 site:jx.example", "ac"),
        ("防治 site:https://www.hn.example/", "b"),
        ("防治 -site:jx.example", "bd"),
        ("防治 地区：江西省", "ac"),
        ("防治 filetype:PDF", "b"),
        ("防治 year:2024 year:2025", "abc"),
        ("防治 since:2025 until:2025-02", "b"),
        ("防治 concept:水稻", "ab"),
        ("防治 concept:粮食作物 -马铃薯", "abc"),
        ("文号:赣农[2024]3号", "a"),
        ("site:jx.example", "ac"),
    ],
)
def test_filters(notices, query, expected):
    results = notices.search(query)
    assert "".join(sorted(hit.id for hit in results.hits)) == expected
    assert results.total == len(expected)


def test_a_bad_filter_names_its_cause(notices):
    with pytest.raises(InputError, match="2025-13 is not a date"):
        notices.search("防治 since:2025-13")
    with pytest.raises(InputError, match="no concept named 飞碟"):
        notices.search("concept:飞碟")


def test_sorting_by_date_puts_the_undated_last(notices):
    assert found(notices, "防治", sort="date") == ["c", "b", "a", "d"]


def test_each_facet_count_is_what_choosing_it_gives(notices):
    facets = notices.search("防治", facets=True).facets
    assert {one.label: one.count for one in facets["crop"]}["水稻"] == 2
    filters = {
        "crop": "concepts",
        "pest": "concepts",
        "region": "regions",
        "year": "years",
        "file_type": "file_types",
    }
    for name, field in filters.items():
        assert facets[name]
        for one in facets[name]:
            assert notices.search("防治", filters=Filters(**{field: (one.value,)})).total == one.count


def test_an_archived_page_is_found_only_under_its_filter(notices):
    with notices.store.write() as connection:
        edits.set_status(connection, documents.ids_of(connection, ["c"]), Status.ARCHIVED)
    assert notices.search("赤霉病").total == 0  # Even before the index has followed.
    notices.index()
    assert found(notices, "赤霉病") == []
    assert found(notices, "赤霉病 is:archived") == ["c"]


def test_pages_neither_overlap_nor_skip(fill):
    workspace = fill(**{f"d{n}": f"第{n}期|{'玉米' * (1 + n % 3)}追肥。" for n in range(230)})
    pages = [found(workspace, "玉米", k=17, offset=offset) for offset in range(0, 240, 17)]
    paged = [key for page in pages for key in page]
    assert paged == found(workspace, "玉米", k=300)
    assert len(set(paged)) == workspace.search("玉米").total == 230


def test_english_is_stemmed_and_reaches_chinese_pages(fill):
    workspace = fill(
        en="Irrigating maize|Irrigated fields yield more.",
        mildew="苹果白粉病",
        rust="苹果锈病",
        mould="辣椒黑霉病",
        rot="辣椒脐腐病",
    )
    (hit,) = workspace.search("irrigation", mode="keyword").hits
    assert [hit.snippet[a:b] for a, b in hit.marks] == ["Irrigated"]
    assert found(workspace, "苞谷") == ["en"]
    assert found(workspace, "apple powdery milde")[0] == "mildew"
    assert workspace.search("apple powdery milde").suggestion == "apple powdery mildew"
    assert found(workspace, "black coating on chili pepper")[0] == "mould"


def test_other_names_are_marked_and_a_dose_is_never_cut(fill):
    dose = "每亩用12.5~30克兑水1,000倍"
    workspace = fill(**{f"d{n}": f"用药|洋芋{'要' * n}{dose}{'并' * 90}" for n in range(100, 200, 3)})
    for hit in workspace.search("马铃薯", k=50).hits:
        assert [hit.snippet[a:b] for a, b in hit.marks] == ["洋芋"]
        assert dose in hit.snippet or "12" not in hit.snippet


def test_a_broader_query_finds_narrower_concepts_below_its_own(fill):
    workspace = fill(
        general="化肥涨价|化肥价格上涨。", urea="尿素涨价|尿素价格上涨。", other="化肥保管|化肥怕潮。"
    )
    assert found(workspace, "化学肥料")[-1] == "urea"
    assert found(workspace, "化肥", mode="keyword") == found(workspace, "化肥")[:2]


def test_explanations_add_up(notices):
    results = notices.search("马铃薯晚疫病防治", explain=True)
    assert all(sum(hit.signals.values()) == pytest.approx(hit.score, abs=1e-4) for hit in results.hits)
    assert results.hits[0].signals["concepts"] > 0 and results.hits[0].signals["words"] > 0


def test_related_searches_similar_pages_and_completion(fill):
    workspace = fill(
        a="稻瘟病防治|水稻稻瘟病可用三环唑预防，破口期施药。",
        b="穗期用药|破口期施药，三环唑预防稻瘟病。",
        c="养猪|仔猪保温。",
    )
    assert "三环唑" in workspace.search("稻瘟病", guidance=True).related
    assert [hit.id for hit in workspace.similar("a")] == ["b"]
    assert "稻瘟病" in workspace.complete("稻瘟") and "稻瘟病" in workspace.complete("daowen")


def test_users_can_edit_the_stop_words(notices):
    assert notices.search("注意 小麦", mode="keyword").total == 4
    (notices.folder / "stopwords.txt").write_bytes("注意，留心\r\n".encode("gbk"))
    assert found(notices, "注意 小麦", mode="keyword") == ["c"]


def test_the_command_prints_the_fixed_keys(notices):
    for arguments in (
        ("-w", notices.folder, "--json", "search", "洋芋"),
        ("search", "洋芋", "--json", "-w", notices.folder),
    ):
        (printed,) = json_lines(run_cli(*arguments))
        assert (printed["total"], printed["suggestion"]) == (1, None)
        assert {"id", "url", "title", "snippet", "date", "score", "warnings"} <= printed["hits"][0].keys()
    refused = run_cli("search", "麦" * 1001, "-w", notices.folder, check=False, env={"AGRISEARCH_LANG": "zh"})
    assert refused.returncode == 1 and "上限" in refused.stderr


PIECES = st.sampled_from(
    ['"', "“", "-", " ", "site:", "field:", "is:", "year:", "=", "小麦", "2,4", "\0", "\ud800", "rust", "\n"]
)


def test_any_text_is_a_query(notices):
    @settings(max_examples=200, derandomize=True, deadline=None, database=None)
    @given(st.lists(PIECES | st.text(max_size=5), max_size=8).map("".join))
    def check(text):
        results = notices.search(text, explain=True, facets=True, guidance=True)
        assert len(results.hits) == results.total <= 4

    check()


def test_a_minus_before_a_number_is_a_sign():
    query = parse("-5℃ 冻害 until:2024-02", Filters())
    assert (query.text, query.excluded, query.filters.until) == ("-5℃ 冻害", (), datetime.date(2024, 2, 29))


def test_spaces_part_words_unless_they_fall_within_one(fill):
    workspace = fill(
        sow="母猪产后护理",
        beef="肉牛育肥",
        rice="水稻插秧",
        water="浇水",
        rule="按GB 2763执行",
        code="见GB2763",
    )
    assert set(found(workspace, "猪 牛", mode="keyword")) == {"sow", "beef"}
    assert found(workspace, "水 稻", mode="keyword") == ["rice"]
    assert set(found(workspace, "gb2763")) == set(found(workspace, "GB 2763")) == {"rule", "code"}


def test_a_suggestion_keeps_the_rest_of_the_query(notices):
    assert notices.search('"稻温病" -叶瘟 site:A.example').suggestion == '"稻瘟病" -叶瘟 site:A.example'
    assert notices.search("芽虫怎么治").suggestion == "蚜虫怎么治"
    assert notices.search("碳疽病").suggestion == "炭疽病"
    assert notices.search("银行").suggestion is None


@pytest.mark.parametrize("dose", ["三环唑1. 5克兑水1， 000倍液", "35%溴菌腈?多菌灵750倍液"])
def test_a_snippet_never_begins_or_ends_inside_a_dose(fill, dose):
    pages = {
        f"d{n}": f"用药|{'无关紧要的话，' * 9}{dose}，稻瘟病{'很' * n}，每亩用{dose}喷雾"
        for n in range(30, 130, 2)
    }
    for hit in fill(**pages).search("稻瘟病", k=50).hits:
        assert not any(character.isdigit() for character in hit.snippet.replace(dose, ""))


def test_the_command_takes_an_exclusion_as_a_word_of_its_own(notices):
    assert json_lines(run_cli("search", "防治", "-小麦", "--json", "-w", notices.folder))[0]["total"] == 3
