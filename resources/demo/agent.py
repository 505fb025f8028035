"""A small agent on Playwright and OpenAI's SDK. It knows nothing of WebTools."""

import json
import os

from openai import OpenAI
from playwright.sync_api import Error, sync_playwright

SYSTEM = 'Reach the goal in a browser. Answer {"role", "name", "text"?, "in"?} to act, or {"done": "..."}.'

model = OpenAI()
messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "Put a Maple in the cart."}]

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=os.environ["SHOP_BROWSER"]).new_page()
    page.goto(os.environ["SHOP_URL"])
    seen = page.locator("body").aria_snapshot()
    while True:
        messages.append({"role": "user", "content": seen})
        answer = model.chat.completions.create(model="demo", messages=messages).choices[0].message.content
        messages.append({"role": "assistant", "content": answer})
        print("The model says", answer)
        if "done" in (action := json.loads(answer)):
            break
        scope = page.get_by_role("listitem").filter(has_text=action["in"]) if "in" in action else page
        element = scope.get_by_role(action["role"], name=action["name"])
        try:
            if "text" in action:
                element.fill(action["text"])
            else:
                element.click(timeout=1500)
            page.wait_for_load_state()
            seen = page.locator("body").aria_snapshot()
        except Error as error:
            seen = f"That failed: {error.message.splitlines()[0]}"
            print(seen)
