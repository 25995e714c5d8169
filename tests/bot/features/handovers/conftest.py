import pytest


@pytest.fixture
def staffed(slack, start_bot):
    """UEVE and UFAY are the experts in the private #help. UBOB is the admin."""
    slack.add_channel("CHELP", [slack.add_user("UEVE"), slack.add_user("UFAY")], is_private=True)
    slack.add_channel("CIT", ["UANN", slack.add_user("UIVY")])
    slack.add_channel("CADMIN", ["UBOB"])
    slack.add_group("it-team", ["UIVY"])
    experts = [{"channel": "#it", "topic": "laptops, VPN, printers", "people": ["@it-team"]}, {"channel": "#help"}]
    return lambda **more: start_bot(experts=experts, admins=["UBOB"], admin_channel="#admin", **more)
