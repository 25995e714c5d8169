"""Draws messages and views as Slack would, to look at. Needs Node.js and Chromium.

From a test or a script: `screenshot([message, modal], "out.png")`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from PIL import Image, ImageChops
from platformdirs import user_cache_path

_PACKAGES = ["slack-blocks-to-jsx@1.1.1", "react@18", "react-dom@18"]
_SCRIPT = """
const fs = require("fs"), React = require("react"), {renderToStaticMarkup} = require("react-dom/server");
const {Message} = require("slack-blocks-to-jsx");
const avatar = (name) => "data:image/svg+xml," + encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 36 36"><rect width="36" height="36"
   fill="${name === "Jibiki" ? "#1f3a5f" : "#b0703c"}"/><text x="18" y="25" font-size="20" fill="white"
   font-family="sans-serif" text-anchor="middle">${name === "Jibiki" ? "字" : name[0]}</text></svg>`);
const drawn = JSON.parse(fs.readFileSync(0, "utf8")).map(({name, blocks}) => renderToStaticMarkup(
  React.createElement(Message, {name, blocks, logo: avatar(name), time: new Date(2026, 0, 5, 9, 30)})
).replace(name === "You" ? /<(\\w+)[^<>]*>APP<\\/\\1>/ : /^/, ""));
console.log(`<meta charset="utf-8"><style>${fs.readFileSync("node_modules/slack-blocks-to-jsx/dist/style.css")}
  body {margin: 16px; font-family: Lato, "Noto Sans", "Noto Sans CJK JP", sans-serif}</style>` + drawn.join("<br>"));
"""


def screenshot(messages, target):
    """A message may have a "name" to show as its author. A modal is drawn under its title."""
    folder = user_cache_path("jibiki") / "screenshots"
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *_PACKAGES], check=True)
    drawn = [
        {"name": item.get("name") or item.get("title", {}).get("text", "Jibiki"), "blocks": item["blocks"]}
        for item in messages
    ]
    as_json = json.dumps(drawn).replace('"verbatim": true', '"verbatim": false').encode()  # Or no markup is drawn.
    page = Path(target).absolute().with_suffix(".html")
    page.write_bytes(subprocess.check_output(["node", "-e", _SCRIPT], input=as_json, cwd=folder))
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    size = ["--window-size=700,4000", "--hide-scrollbars", f"--screenshot={page.with_suffix('.png')}"]
    browser = [shutil.which("chromium"), "--headless", "--disable-gpu", "--no-first-run", *quiet, *as_root]
    subprocess.run([*browser, *size, page.as_uri()], check=True, capture_output=True)
    page.unlink()
    image = Image.open(target).convert("RGB")
    bottom = ImageChops.invert(image).getbbox()[3]
    image.crop((0, 0, image.width, bottom + 16)).save(target, optimize=True)
