from tests.fakes.slack import shown


def test_help_and_status_follow_the_persons_language(slack, openai, start_bot, settle):
    start_bot(models={"daily_tokens": 90_000})
    slack.add_user("UKEN", locale="ja-JP")
    helped, typo, status = (
        slack.command("/jibiki", "UKEN"),
        slack.command("/jibiki stats"),
        slack.command("/jibiki Status"),
    )
    settle()
    assert "メンション" in shown(*helped)
    assert "I do not know “stats”" in shown(*typo)
    assert "0 of 90,000" in shown(*status)
