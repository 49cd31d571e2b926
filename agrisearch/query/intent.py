"""What a question asks, and which of its words do the asking. The rest of it is its subject."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from agrisearch.ontology.matching import Mention
from agrisearch.ontology.names import PEST_ENDINGS
from agrisearch.text.folding import HAN, blanked
from agrisearch.text.tokens import parts_of_speech


class Intent(StrEnum):
    LEGALITY = "legality"
    PRICE = "price"
    AMOUNT = "amount"
    TIME = "time"
    """When to do something."""
    PESTICIDE = "pesticide"
    """A treatment, by a named product."""
    TREATMENT = "treatment"
    SYMPTOMS = "symptoms"
    SPREAD = "spread"
    OCCURRENCE = "occurrence"
    """When, and in what conditions, a pest or disease comes."""
    CAUSE = "cause"
    PROCEDURE = "procedure"


_WHAT = "(?:什么|甚么|啥子?|嘛|哪[种些个样几]+|何种)"
_HOW = "(?:(?:应该|应当|[应该要得]|可以)?(?:怎么样?|怎样|如何|咋么?个?样?)(?:才能?|[去来]|进行|有效|彻底)*)"
_WHEN = f"(?:{_WHAT}(?:时候|时间|时期|时辰|季节|月份)|几月份?|哪个?月份?|何时|几时|多会儿?|哪天)"
_CURE = (
    "(?:防[治控除范止]|预防|治[疗理愈住]|控制住?|根[治除]|消[灭除]|杀[灭死]|除掉|[去清铲驱]除|[救医诊]治|解决|对付"
    "|应对|处[理置]|[补挽]救|[防治除杀灭救医][得不]?[住掉好]?)"
)
_MEANS = "(?:方法|办法|措施|技术|方案|要点|对策|手段|法子|妙招|意见)"
_DRUG = "(?:特效药|农药|药剂|药物|药水|杀[虫菌螨]剂|除草剂|药)"
_COMES = "(?:发生|发病|流行|[爆暴]发|高发|多发|出现|[为危]害|感染|得|生|长|起|闹|来)"
_OFTEN = "(?:最?容易|最?易|一般|通常|多|会|开始|最)*"

# The first that matches gives the intent. Every match is left out of the subject.
_ASKING = {
    Intent.LEGALITY: (
        "禁限用|禁止使用|禁用|限用|合法|违法|违规|犯法|(?:允许|让|准|许)(?:使?用|打|喷)|(?:能不能|可不可以|可否|能否|还能)(?:使?用|打|喷)"
        "|(?:能|可以)(?=[^,。?]{0,10}(?:使?用|打|喷|灌根?)[^,。?]{0,8}(?:吗|么|不|嘛)(?:$|[,。?]))"
        r"|\b(?:banned|legal|allowed|permitted|prohibited|can i (?:use|spray))\b"
    ),
    Intent.PRICE: (
        f"多少钱(?:一[斤吨袋头只亩]|一公斤)?|(?:收购|批发|零售|市场)价格?|价格|价钱|行情|报价|卖?{_WHAT}价位?|几块钱?|卖多少"
        r"|\b(?:prices?|costs?)\b"
    ),
    Intent.PESTICIDE: (
        f"(?:要|该|应该|需要|可以|能)?(?:使?用|打|喷施?|施|下|撒|灌|吃|喂|买|配|选|有)点?{_WHAT}{_DRUG}(?:来|能|可以)?{_CURE}?"
        f"|{_WHAT}{_DRUG}(?:能|可以)?{_CURE}?|(?:防治|治疗){_DRUG}|特效药|{_HOW}(?:用|打|配)药|用药$|(?:打|喷)点?{_WHAT}"
        r"|\b(?:what|which) (?:pesticide|fungicide|insecticide|herbicide|drug|spray)s?\b"
    ),
    Intent.AMOUNT: (
        "多少[度倍克斤天株棵次]?|(?<![好这前那过没着了])(?<!发生)几[度倍克斤天株棵次遍两]|多[久长高宽深远大厚重](?:时间|工夫)?|用药量|用量|剂量|施用量"
        r"|\bhow (?:much|many|long|deep|far|often)\b|\b(?:dose|dosage)\b"
    ),
    Intent.SYMPTOMS: (
        f"(?:[为危被受]害|发病|得病|感染)?[后了]?的?[有是]?{_WHAT}?(?:主要|典型|早期|初期|临床)?(?:症状|病状|症候|表现|特征|征兆)"
        f"|(?:[为危被受]害|发病|得病)?[后了]?[是长]?{_WHAT}(?:样子|样儿?|模样)|[为危被]害状|{_HOW}(?:识别|辨别|辨认|鉴别|分辨|判断|诊断|认出?|看出来?|确诊)"
        f"|识别(?:方法|要点)?|有{_WHAT}[危为]害|[危为]害{_WHAT}部位|会(?:怎么样|怎样|咋样)"
        r"|\b(?:symptoms?|signs of|looks? like|identify|recogni[sz]e)\b"
    ),
    Intent.SPREAD: (
        f"是?(?:{_HOW}|[靠通过]+{_WHAT}(?:途径)?)(?:传播|传染|侵染)的?|(?:传播|传染|侵染)(?:途径|方式|循环)|会?传染[吗不么]"
        r"|\b(?:spreads?|transmitted)\b"
    ),
    Intent.OCCURRENCE: (
        f"(?:发生|发病|流行|消长|活动)(?:的|有{_WHAT}|有何)?(?:规律|条件|特点|时间|时期|季节|因素|环境|高峰期?)"
        f"|(?:一般|通常)?在?{_WHEN}{_OFTEN}(?:{_COMES}|严重|多|重|厉害)"
        f"|在?{_WHAT}样?的?(?:条件|天气|环境|情况|气候|温度|[田地]块?)下?{_OFTEN}{_COMES}|一年(?:发生|有|繁殖)?几代|一年发生几次|(?:发生)?几代|生活史|生活习性"
        f"|(?:在哪里?儿?|{_HOW}|以{_WHAT})(?:越冬|过冬)|[高盛]发期"
        r"|\bwhen (?:does|do)\b|\b(?:life cycle|occurs?|outbreaks?)\b"
    ),
    Intent.CAUSE: (
        f"为{_WHAT}{_OFTEN}{_COMES}?|(?:发生|发病)?的?(?:原因|病因|起因)|是?{_WHAT}(?:原因|病菌|病原)?(?:引起|造成|导致)的?|是?{_WHAT}原因"
        f"|是?{_HOW}(?:回事|引起|造成|形成|得|来|发生)(?:的|$)?(?![^,。?的])|病原菌?$"
        r"|\b(?:why|causes?)\b"
    ),
    Intent.TIME: f"{_WHEN}|几点钟?|多大的时候|哪一?年|最佳时[间期]|(?<=[^少])时间$" + r"|\bwhen\b",
    Intent.TREATMENT: (
        f"{_HOW}(?:{_CURE}+|办|整|弄)|(?:有{_WHAT}好?|用{_WHAT})?(?:综合|绿色)?(?:防治|防控|防除|预防|治疗)的?{_MEANS}?"
        f"|有?{_WHAT}好?(?:办法|法子|方法|招){_CURE}?|有没有好?办法{_CURE}?|(?:能|可以)治好?[吗不么]|咋办"
        r"|\b(?:control|treat(?:ment)?|cure|prevent|manage|kill|get rid of)\b"
    ),
    Intent.PROCEDURE: (
        f"{_HOW}|(?:找|向|问|归)谁|去哪里?儿?|[要需]+{_WHAT}(?:材料|手续|条件)|流程|步骤|手续|注意(?:事项|{_WHAT})"
        r"|\bhow (?:to|do|can|should)\b"
    ),
}
_PATTERNS = {intent: re.compile(pattern) for intent, pattern in _ASKING.items()}
# These ask nothing in particular, and are no part of the subject either.
_FILLER = re.compile(
    f"{_WHAT}|(?:[得生长起闹有]|发[生现]|出现|感染|染上|患上?|遇到)了|(?:效果)?(?:比较|最)(?:好|合适|有效|管用|佳)|管用|合适|正好|为好"
    "|[地田棚园]里头?|[一每](?:亩地?|天)|今年|今天|现在|最近|目前|一般|应该|主要|具体|到底|好[呢啊]?$|[是有]$"
)
# Beside the name of a pest or disease, a looser word is enough to show what is asked.
_PROBLEM = re.compile(f"(?<=[{HAN}])(?<![什么啥的得生有害发治防杀])[病瘟{PEST_ENDINGS}]|症(?!状)")
_BESIDE_A_PROBLEM = {
    intent: re.compile(pattern)
    for intent, pattern in {
        Intent.PESTICIDE: (
            f"(?:化学|药剂){_CURE}|(?:[打用喷施配买]点?|有?没有|的|好)*{_DRUG}方?|配方"
            f"|[用拿]点?{_WHAT}(?:{_CURE}|好|$)"
        ),
        Intent.TREATMENT: (
            f"^[想要]?[治杀灭防]|[治防]法|(?:才能不|不再)[得生长发]?|对付|避免|除掉|招儿?$|法子|(?:{_CURE}|收拾|搞定?|管理){_MEANS}?$"
            f"|(?<=[想要能])把|{_MEANS}$|有的?救|救得?[活回]来?|(?:治|防|控制|压)不[住好了]|做点?{_WHAT}"
        ),
        Intent.OCCURRENCE: (
            "天气|气候|环境|条件|情况下?|因素|季节|时候|月份|地块|加重|温湿?度|湿度|雨水|导致|引起|诱发|流行|[高多易]发|规律"
            "|发[生病]期"
        ),
        Intent.SYMPTOMS: (
            "[为危]害(?:特点|部位|哪里?|哪儿|的?$)|损[害失]|影响|特点|变化|病斑|样子|啥样|看起来|图片|照片"
            "|(?:怎么|咋|如何|怎样)(?:看|知道|确定|发现|区分|分)(?:出|是不是|是)?|是不是"
        ),
    }.items()
}
_AROUND_A_PROBLEM = re.compile(
    "^(?:[除急]|谁知道|针对|对于|关于|发现)|师傅|老师|专家|大家|各位|帮忙|麻烦|谢谢|请教|求助|指[点导教]"
    "|(?:推荐|介绍|描述|说说|讲讲|想?问)(?:一?[个下款种些点])?|一下|(?<=有)[治防]|采[取用]|开始|进行|可以"
    "|(?:[很太挺好]|特别|非常|比较|越来越)(?:多|严重)了?|严重了?|厉害|[老总]是|年年|反复|复发"
    "|地里有|[初前中后早]期|(?:发[病生作]|得病)[后时]?|叶[片子]|对?(?:作物|庄稼)|产量|有效|效果"
    "|容易发?|喜欢|造成|注意|有关系?|关系|一般|[跟与和在会要想有的把求]|下$"
)
# Adjectives, conjunctions, adverbs, interjections, words of place, prepositions, pronouns and particles.
_FUNCTION_TAGS = tuple("acdefpruy")
_LIGHT_VERBS = frozenset("应该能可得去来做发是给让")
_LONGEST_CHATTER = 8
_HAN_RUN = re.compile(f"[{HAN}]+")
_SPRAYING = re.compile("[打用施喷]药|(?:防治|防除|预防|防控)的?(?:最佳|关键)?(?:适期|时期)?|[防治]$")
_INTERROGATIVE = re.compile(f"{_WHAT}|怎|咋|如何|多少|几|吗|哪|谁|[?]|\\b(?:how|what|why|when)\\b")

_LONGEST_TOPIC = 16  # A longer text with no word of asking is a headline or a statement.
_NUMBER = "(?:[0-9]|[一二两三四五六七八九十百半])"
# What the answering sentence must hold, by the words that ask for it.
_EXPECTED = [
    (re.compile(asked), re.compile(held))
    for asked, held in (
        ("多少钱|价|行情|几块|卖多少|price|cost", "[0-9] ?万?[元块]|[¥$￥] ?[0-9]"),
        ("[少几]度|[水气室棚地]温|温度", "[0-9] ?(?:℃|°c|度|摄氏)"),
        ("几点|时辰|一天[里中]", "[0-9] ?[时点](?!间)|[上下中]午|[早傍夜]晚|[早清]晨"),
        (
            "多久|多长(?:时间|工夫)|[少几]天|how long",
            f"{_NUMBER} ?个?(?:小时|分钟|天|日|周|月|年|hour|day|week)",
        ),
        ("多大的时候", f"{_NUMBER} ?个?[日周月]龄|{_NUMBER}天"),
        (
            "多[长高宽深远厚]|[长高宽深厚]度|距离|[株行间]距|how (?:deep|far)",
            "[0-9] ?(?:[厘毫]?米|公分|[cm]?m\\b|[寸尺])",
        ),
        ("哪一?年", "[0-9]{4} ?年"),
        ("几月|月份|哪个?月", f"{_NUMBER} ?月"),
        (
            f"{_WHEN}|时[间期]|when",
            f"{_NUMBER} ?(?:月|日龄|天[前后])|[上中下]旬|[^周时收]期|[播栽花穗芽苗冬收]前|[春夏秋冬]季",
        ),
        ("[少几][株棵]|密度", "[0-9] ?万?[株棵穴]"),
        ("[少几]倍", "[0-9] ?倍"),
        ("[少几][次遍]", f"{_NUMBER} ?[次遍]"),
        ("亩", "[0-9] ?(?:[千毫]?[克升]|公?斤|[吨株袋]|k?g\\b|ml\\b)"),
        (
            "多少|几[斤克两]|用量|剂量|how m|dos",
            "[0-9] ?(?:[千毫]?[克升]|公?斤|倍|%|[万吨株袋片元]|k?g\\b|ml\\b)",
        ),
    )
]


class Question(NamedTuple):
    intent: Intent | None = None
    asking: Sequence[tuple[int, int]] = ()
    """The places, in the folded query, of the words that are not its subject."""
    expected: re.Pattern[str] | None = None
    """The kind of figure that answers it, such as a temperature."""


def _chatter(folded: str, taken: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The function words after a problem's name, such as 一直. Before it they may be its own: 大黑蚜."""
    start = max((it.end() for it in _PROBLEM.finditer(folded)), default=len(folded))
    for run in _HAN_RUN.finditer(blanked(folded, taken), start):
        at = run.start()
        for word, tag in parts_of_speech(run[0]) if len(run[0]) <= _LONGEST_CHATTER else ():
            if (tag.startswith(_FUNCTION_TAGS) or word in _LIGHT_VERBS) and word[0] not in "不没别无":
                yield at, at + len(word)
            at += len(word)


def understand(folded: str, mentions: Sequence[Mention]) -> Question:
    def spans(pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Not those that cut into a name: 生物防治 is a subject, and so is 价格保险."""
        return [
            (start, end)
            for start, end in (match.span() for match in pattern.finditer(folded))
            if not any(it.start < start < it.end or it.start < end < it.end for it in mentions)
        ]

    found = {intent: places for intent, pattern in _PATTERNS.items() if (places := spans(pattern))}
    loose: dict[Intent, list[tuple[int, int]]] = {}
    fillers = spans(_FILLER)
    if _PROBLEM.search(folded) and (found or _INTERROGATIVE.search(folded) or len(folded) < _LONGEST_TOPIC):
        loose = {intent: places for intent, it in _BESIDE_A_PROBLEM.items() if (places := spans(it))}
        fillers += [*spans(_AROUND_A_PROBLEM), *(span for places in loose.values() for span in places)]
    is_when_to_spray = Intent.TIME in found and spans(_SPRAYING)
    is_vague = found.keys() <= {Intent.TIME, Intent.PROCEDURE} and not is_when_to_spray
    asking = [*(span for places in found.values() for span in places), *fillers]
    if not (found := loose if is_vague and loose else found):
        return Question()
    asking += _chatter(folded, [*asking, *(it[:2] for it in mentions)])
    is_all_asking = not any(map(str.isalnum, blanked(folded, asking)))
    if is_all_asking and not _INTERROGATIVE.search(folded):
        return Question()  # Whoever types just 价格 wants the pages with that word.
    # After some talk, the question is in the last clause that asks anything.
    last = max(start for places in found.values() for start, _ in places)
    opening = max(folded.rfind(mark, 0, last) for mark in ",。?!;")
    intent = next(intent for intent, places in found.items() if places[-1][0] > opening)
    wants_figure = intent in (Intent.PRICE, Intent.AMOUNT, Intent.TIME)
    words = " ".join(
        [*(folded[max(0, a - 4) : b] for a, b in found[intent]), *re.findall("一天[里中]|亩", folded)]
    )
    expected = (
        next((held for asked, held in _EXPECTED if asked.search(words)), None) if wants_figure else None
    )
    if intent == Intent.TIME and (spraying := spans(_SPRAYING)):
        return Question(Intent.TREATMENT, [*asking, *spraying], expected)
    return Question(intent, asking, expected)
