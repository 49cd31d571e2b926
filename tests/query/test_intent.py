import pytest

from agrisearch.ontology.matching import matcher_for
from agrisearch.query.intent import Intent, understand
from agrisearch.text.tokens import Tokens


@pytest.mark.parametrize(
    ("text", "intent", "subject"),
    [
        ("稻瘟病怎么防治", Intent.TREATMENT, "稻瘟病"),
        ("黄瓜得了霜霉病该咋整", Intent.TREATMENT, "黄瓜霜霉病"),
        ("玉米螟打什么药效果最好", Intent.PESTICIDE, "玉米螟"),
        ("稻瘟病用什么治", Intent.PESTICIDE, "稻瘟病"),
        ("番茄灰霉病用啥好", Intent.PESTICIDE, "番茄灰霉病"),
        ("师傅，桃蚜一直治不好怎么办", Intent.TREATMENT, ",桃蚜"),
        ("针对梨锈病应采取哪些措施", Intent.TREATMENT, "梨锈病"),
        ("大黑蚜为啥这么严重", Intent.CAUSE, "大黑蚜"),
        ("稻曲病对作物有什么影响", Intent.SYMPTOMS, "稻曲病"),
        ("刺蛾蜇了怎么办", Intent.TREATMENT, "刺蛾蜇"),
        ("梨锈病的发生有什么特点", Intent.OCCURRENCE, "梨锈病"),
        ("治梨锈病的药", Intent.PESTICIDE, "梨锈病"),
        ("黄麻茎斑病跟天气有关系", Intent.OCCURRENCE, "黄麻茎斑病"),
        ("怎么看是不是稻瘟病", Intent.SYMPTOMS, "稻瘟病"),
        ("稻曲病长啥样", Intent.SYMPTOMS, "稻曲病"),
        ("小麦赤霉病什么天气容易发生", Intent.OCCURRENCE, "小麦赤霉病"),
        ("枣疯病是怎么传播的", Intent.SPREAD, "枣疯病"),
        ("番茄裂果是什么原因", Intent.CAUSE, "番茄裂果"),
        ("小麦赤霉病啥时候打药", Intent.TREATMENT, "小麦赤霉病"),
        ("小麦什么时候播种", Intent.TIME, "小麦播种"),
        ("尿素一亩用量", Intent.AMOUNT, "尿素"),
        ("大蒜多少钱一斤", Intent.PRICE, "大蒜"),
        ("农机补贴怎么申请", Intent.PROCEDURE, "农机补贴申请"),
        ("百草枯禁用了吗", Intent.LEGALITY, "百草枯了吗"),
        ("how to control rice blast", Intent.TREATMENT, "riceblast"),
        ("生物防治", None, "生物防治"),
        ("价格", None, "价格"),
    ],
)
def test_a_question_is_what_it_asks_and_a_subject(bundled, text, intent, subject):
    tokens = Tokens(text)
    question = understand(tokens.folded, matcher_for(bundled).find(tokens))
    rest = (it for at, it in enumerate(tokens.folded) if not any(a <= at < b for a, b in question.asking))
    assert (question.intent, "".join(rest).replace(" ", "")) == (intent, subject)
