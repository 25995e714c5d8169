"""Scripts the fake chat model for the risk graph's forms."""


def reading(content, **changes):
    headline = content["articles"][0].splitlines()[0]
    facts = {"what": headline, "where": "", "severity": "serious"}
    return {
        "reason": "",
        **facts,
        "summary": f"In short: {headline}.",
        "lenses": ["Operational"],
        "is_news": True,
    } | changes


def assessment(content, **changes):
    """As severe as the subject is critical."""
    return {
        "reason": "",
        "quote": content["articles"][0].splitlines()[0],
        "risk": "Its output may stop.",
        "knock_on": "Our deliveries may slip.",
        "mitigation": "Ask for a recovery plan.",
        "level": (content["subject"]["criticality"] or "middle").title(),
    } | changes


def review(*scores):
    names = ["validity", "specificity", "consistency", "coverage"]
    return {"critique": "Name the part."} | dict(zip(names, scores, strict=True))


SCRIPT = {"EventReading": reading, "Assessment": assessment, "AssessmentReview": review(9, 9, 9, 9)}
