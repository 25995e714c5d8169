from graphs.answer.question import Question
from knowledge.language.terms import terms

SAYS_NOTHING = frozenset(
    terms(
        """help question thing things stuff something anything info information details policy rule rules process
        problem issue need want work works working broken not doesn go find use make fix much many long more one mean
        質問 方法 問題 情報 詳細 手順 規則 ルール 教えて 何ですか 困っています 助けて 使い方 やり方 例の件"""
    )
)


def is_too_vague(question: Question) -> bool:
    """True when neither the question nor its thread names a subject, as in "how does it work?"."""
    said = [question.text, *(turn.text for turn in question.history if turn.speaker != "bot")]
    return all(term in SAYS_NOTHING or term[0] in "のが" for text in said for term in terms(text))
