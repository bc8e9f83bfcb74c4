"""The official Python client, given only an address. desk-connecting.test.js is its person.

It prints where to consent, then its agent's name. After a line on standard input it proposes, and prints the set's id.
"""

import asyncio
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth


async def show(text: str) -> None:
    print(text, flush=True)


async def main(url: str) -> None:
    async with Client(url, auth=BrowserAuth("Python client", open_url=show)) as client:
        access = await client.call_tool("get_my_access", {})
        await show(access.structured_content["agent"]["name"])
        await asyncio.to_thread(sys.stdin.readline)

        target = {"session_id": "notes", "rationale": "A type for notes"}
        note = {"name": "Note", "slug": "note", "definition": {"fields": [{"name": "title", "type": "text"}]}}
        await client.call_tool("create_content_type", {**target, **note})
        submitted = await client.call_tool("submit_change_set", {"session_id": "notes", "wait": True})
        await show(submitted.structured_content["change_set"]["id"])


asyncio.run(main(sys.argv[1]))
