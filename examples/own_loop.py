"""A whole model loop. Usage: python own_loop.py URL GOAL MODEL (OPENAI_BASE_URL picks another server)."""

import asyncio
import sys

from openai import AsyncOpenAI

import webtools_gui as w


async def main(url, goal, model):
    async with AsyncOpenAI() as client, w.attach(goal=goal) as session:
        snapshot = await session.start(url)
        messages = [{"role": "system", "content": w.OPERATION_PROMPT}]
        told = f"Goal: {goal}\n\n{snapshot.describe()}"
        for _ in range(30):
            messages.append({"role": "user", "content": told})
            answer = await client.chat.completions.create(model=model, messages=messages)
            reply = answer.choices[0].message.content or ""
            session.annotate(prompt=messages, reply=reply, tokens=answer.usage and answer.usage.total_tokens)
            messages.append({"role": "assistant", "content": reply})
            try:
                operation = w.parse_operation(reply)
            except w.ReplyError as error:
                told = str(error)  # It is written for the model to read.
                continue
            if operation is None:
                return print(f"Done at {snapshot.url}")
            snapshot = await session.execute(operation)
            told = snapshot.describe()  # It names the error, if the operation failed.
        sys.exit("The model did not finish in 30 turns")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
