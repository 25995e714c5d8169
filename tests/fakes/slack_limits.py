"""Slack's limits on messages and views. Each check raises SlackError with Slack's own code."""


class SlackError(Exception):
    pass


def require(condition, code="invalid_blocks"):
    if not condition:
        raise SlackError(code)


def walk(value):
    """Every dict in a payload."""
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from walk(child)


def texts(value):
    return [part["text"] for part in walk(value) if part.get("type") in ("mrkdwn", "plain_text")]


def check_message(message, text_limit=40_000):
    blocks = message.get("blocks") or []
    require(message.get("text") or blocks, "no_text")
    require(len(message.get("text") or "") <= text_limit, "msg_too_long")
    require(sum(map(len, texts(blocks))) <= 13_000, "msg_blocks_too_long")
    _check_blocks(blocks, 50)


def check_view(view):
    require(view["type"] == "home" or "title" in view, "invalid_arguments")
    require(all(len(view[key]["text"]) <= 24 for key in ("title", "submit", "close") if key in view))
    require(len(view.get("private_metadata", "")) <= 3000)
    require(view["type"] == "home" or "submit" in view or not any(block["type"] == "input" for block in view["blocks"]))
    _check_blocks(view["blocks"], 100)


def _check_blocks(blocks, most):
    require(len(blocks) <= most)
    require(all(0 < len(text) <= 3000 for text in texts(blocks)))
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(ids) == len(set(ids)))
    for block in blocks:
        require(block["type"] in ("section", "context", "header", "divider", "actions", "input", "table", "image"))
        require(block["type"] != "header" or len(block["text"]["text"]) <= 150)
        require(len(block.get("fields", ())) <= 10 and all(len(text) <= 2000 for text in texts(block.get("fields"))))
        require(len(block.get("rows", ())) <= 100 and all(len(row) <= 20 for row in block.get("rows", ())))
        if block["type"] in ("context", "actions"):
            require(0 < len(block["elements"]) <= (10 if block["type"] == "context" else 25))
        actions = [part["action_id"] for part in walk(block) if "action_id" in part]
        require(len(actions) == len(set(actions)) and all(len(action) <= 255 for action in actions))
    for part in walk(blocks):
        if part.get("type") == "button":
            require(len(part["text"]["text"]) <= 75 and 0 < len(part.get("value", "x")) <= 2000)
        if part.get("type") == "static_select":
            require(0 < len(part["options"]) <= 100 and all(len(option["value"]) <= 150 for option in part["options"]))
            require(all(len(text) <= 75 for text in texts(part["options"])))
        require(len(part.get("initial_value", "")) <= 3000)
