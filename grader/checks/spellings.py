"""Part of `spelling-variants`: keys that are equal for two spellings of one word."""

import re
from functools import lru_cache

# Only these hyphens are a matter of spelling. Others, as in a package's name, may be the only right form.
_OPTIONAL_HYPHEN = re.compile(
    r"(?:e|sub|re|pre|post|co|multi|non|un|de|bi|mis|auto|anti|semi|inter|meta|micro|over|under|eco|web|on|off|open)"
    r"-[a-z]{3,}$"
    r"|[a-z]{3,}-(?:ups?|outs?|offs?|backs?|downs?|ends?|cases?|names?|systems?|sites?|lines?|bases?|zones?|stamps?"
    r"|spaces?|flows?|cycles?|sets?|points?|loads?|lists?|books?|boxe?s?|bars?|paths?|matter|alone|forward|through"
    r"|cod(?:ed?|ing)|check(?:er|ing)|arounds?|holders?|words?|works?|stream|ware)$"
    r"|(?:plug-in|add-on|log-in|run-time|life-time|built-in)s?$"
)
# With the hyphen, these are other words.
_DISTINCT = re.compile(
    r"re-(?:sign|cover|creat|form|sort|sent|solv|serv|leas|press|count|store|mark|place|view|present|collect|pair"
    r"|fus|act|lay|call|turn|mov|quest|port|cord|search|treat|claim|sourc|tir|fine|direct|fresh|lat|base)"
    r"|co-sign|un-ion|de-f(?:ine|ault)|with-|through-|meta-(?!data)|web-pack"
)
_BRITISH = (
    (r"(col|behavi|fav|flav|hon|lab|neighb|hum|rum|endeav|harb|arm)our", r"\1or"),
    (r"(?<=[a-z]{3})is(?=(?:e[drs]?|ers|ing|ations?|able)$)", "iz"),
    (r"(?<=al)ys(?=(?:e[dr]?|ers|ing)$)", "yz"),
    (r"(cent|met|lit|fib|theat)re(?=s?$)", r"\1er"),
    (r"(cancel|label|model|travel|signal|channel|level|tunnel|marshal)l(?=ed$|ing$)", r"\1"),
    (r"(catalog|analog)ue(?=s?$)", r"\1"),
    (r"(licen|defen|offen)ce(?=s?$)", r"\1se"),
    (r"(judg|acknowledg)ement", r"\1ment"),
    (r"^artefact", "artifact"),
)
_TO_AMERICAN = [(re.compile(pattern), replacement) for pattern, replacement in _BRITISH]
_MAYBE_BRITISH = re.compile(r"our|[iy]s[eia]|[tb]res?$|ll[ei]|ogue|nces?$|gement|artef")

_KATAKANA = (
    ("ヴァ", "バ"),
    ("ヴィ", "ビ"),
    ("ヴェ", "ベ"),
    ("ヴォ", "ボ"),
    ("フェイ", "フェー"),
    ("レイタ", "レータ"),
    ("プレイス", "プレース"),
    ("ウイ", "ウィ"),
    ("ウエ", "ウェ"),
    ("フイ", "フィ"),
    ("インター", "インタ"),
    ("ユーザー", "ユーザ"),
    ("サーバー", "サーバ"),
    ("パラメーター", "パラメータ"),
    ("コンピューター", "コンピュータ"),
)
# The long vowel makes another word of these.
_DISTINCT_KATAKANA = frozenset({"コーラー", "スキー", "フリー", "ツリー", "キャリー", "バレー"})

OKURIGANA = re.compile(
    r"問い?合わ?せ|組み?合わ?せ|打ち?合わ?せ|申し?込み|引き?渡し|取り?扱い|読み?込み|書き?込み|割り?当て|切り?替え|呼び?出し|繰り?返し"
    r"|見積も?り|受け?取り|組み?込み|絞り?込み|埋め?込み|貼り?付け|振り?返り|引き?継ぎ"
    r"|行(?<![一-龠0-9０-９]行)な?(?=[ういえわ]|っ[たて])|表(?<![一-龠]表)わ?(?=す|され)"
)
DICTIONARY_FORMS = {"行": "行う", "行な": "行なう", "表": "表す", "表わ": "表わす"}
_HIRAGANA = re.compile("[ぁ-ん]")


@lru_cache(maxsize=50_000)
def english_key(word: str) -> str:
    word = word.lower()
    if "-" in word and _OPTIONAL_HYPHEN.match(word) and not _DISTINCT.match(word):
        word = word.replace("-", "")
    if _MAYBE_BRITISH.search(word):
        for pattern, replacement in _TO_AMERICAN:
            word = pattern.sub(replacement, word)
    return word


@lru_cache(maxsize=50_000)
def katakana_key(word: str) -> str:
    if word in _DISTINCT_KATAKANA:
        return word
    for spelling, replacement in _KATAKANA:
        word = word.replace(spelling, replacement)
    return word.removesuffix("ー")


def okurigana_key(word: str) -> str:
    return _HIRAGANA.sub("", word)
