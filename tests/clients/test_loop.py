"""The official Python client runs the whole loop: both kinds of handshake, transports and databases."""

import asyncio
import json
import unittest
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from fresh_site import BINARY, POSTGRES, postgres_database, running_site, sqlite_database

PROPAGATION_SECONDS = 0.25
PRODUCT = {"fields": [{"name": "title", "type": "text", "required": True}, {"name": "price", "type": "decimal"}]}
REVISION_BY_MODE = {"auto": "2026-07-28", "legacy": "2025-11-25"}


@asynccontextmanager
async def over_http(site):
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {site.key}"}, timeout=60, trust_env=False) as http:
        yield streamable_http_client(f"{site.url}/mcp", http_client=http)


@asynccontextmanager
async def over_stdio(site):
    yield StdioServerParameters(command=BINARY, args=["mcp"], env={**site.env, "FLUENTCMS_AGENT_KEY": site.key})


class WholeLoop(unittest.TestCase):
    def test_sqlite(self):
        self.run_every_way(sqlite_database)

    @unittest.skipUnless(POSTGRES, "FLUENTCMS_TEST_POSTGRES is not set")
    def test_postgres(self):
        self.run_every_way(postgres_database)

    def run_every_way(self, database):
        for mode in REVISION_BY_MODE:
            for transport in (over_http, over_stdio):
                with (
                    self.subTest(mode=mode, transport=transport.__name__),
                    database() as url,
                    running_site(url) as site,
                ):
                    asyncio.run(self.connect_and_run(site, transport, mode))

    async def connect_and_run(self, site, transport, mode):
        async with transport(site) as server, Client(server, mode=mode, read_timeout_seconds=60) as client:
            self.assertEqual(client.protocol_version, REVISION_BY_MODE[mode])
            await self.discover(client)
            change_set_id = await self.propose(client)
            await self.publish_and_deliver(site, change_set_id)
            await self.read_schema(client)

    async def call(self, client, tool, arguments, *, refused=False):
        result = await client.call_tool(tool, arguments)
        self.assertEqual(result.is_error, refused, result.content[0].text)
        self.assertEqual(json.loads(result.content[0].text), result.structured_content)
        return result.structured_content

    async def discover(self, client):
        self.assertIn("submit_change_set", client.instructions)
        read_only = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        self.assertEqual((read_only["get_entry"], read_only["create_entry"]), (True, False))

    async def propose(self, client):
        opened = await self.call(client, "open_change_set", {"rationale": "Stock the shop"})
        set_id = opened["change_set"]["id"]
        product = {"change_set_id": set_id, "name": "Product", "slug": "product", "definition": PRODUCT}
        await self.call(client, "create_content_type", product)

        belt = {"change_set_id": set_id, "type": "product", "key": "belt"}
        typo = await self.call(client, "create_entry", {**belt, "values": {"title": "Belt", "prise": 65}}, refused=True)
        self.assertEqual([(error["code"], error["path"]) for error in typo["errors"]], [("field_unknown", "prise")])
        await self.call(client, "create_entry", {**belt, "values": {"title": "Belt", "price": 65}})

        submitted = await self.call(client, "submit_change_set", {"id": set_id})
        self.assertEqual(submitted["change_set"]["state"], "checks_running")
        checks = await self.call(client, "get_change_set_checks", {"id": set_id})
        self.assertEqual(checks["state"], "awaiting_review")
        return set_id

    async def publish_and_deliver(self, site, change_set_id):
        belt = f"{site.url}/api/v1/entries/product/belt"
        async with httpx2.AsyncClient(trust_env=False) as http:
            self.assertEqual((await http.get(belt)).status_code, 404)
            site.cli("review", "approve", change_set_id, "--publish")
            await asyncio.sleep(PROPAGATION_SECONDS)
            self.assertEqual((await http.get(belt)).json()["values"], {"title": "Belt", "price": "65"})

    async def read_schema(self, client):
        self.assertIn("fluentcms://schema", [resource.uri for resource in (await client.list_resources()).resources])
        resource = await client.read_resource("fluentcms://schema/product")
        document = await self.call(client, "get_schema_document", {"slug": "product"})
        self.assertEqual(json.loads(resource.contents[0].text), document)
        with self.assertRaisesRegex(MCPError, "absent"):
            await client.read_resource("fluentcms://schema/absent")
