"""Follow a link through `webtools mcp`, and print the script. Usage: python mcp_client.py URL LINK_TEXT."""

import asyncio
import os
import re
import sys

from mcp import Client, StdioServerParameters


async def show_progress(progress, total, message):
    print(message, file=sys.stderr)  # Such as: Paused in the WebTools window before step 2


async def main(url, link):
    server = StdioServerParameters(command="webtools", args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=show_progress)
            if result.is_error:
                print(result.content[0].text, file=sys.stderr)
            return result.content[0].text

        page = await call("navigate", url=url, reason="Begin at the given address")
        if not (line := re.search(rf'^\[(\d+)\] a: "{re.escape(link)}"', page, re.MULTILINE)):
            return f"The page has no link {link!r}"
        await call("click", element_index=int(line[1]), reason=f"It is the link {link!r}")
        return print(await call("export_script"))


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
