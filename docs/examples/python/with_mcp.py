# CONIFER_TOKEN=ps_… python with_mcp.py http://127.0.0.1:7420/computers/work/v1/sessions/research/mcp https://example.com
import asyncio
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

endpoint, address = sys.argv[1:]


async def main():
    headers = {"Authorization": f"Bearer {os.environ['CONIFER_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=130) as http:
        async with Client(streamable_http_client(endpoint, http_client=http)) as client:
            print(*(tool.name for tool in (await client.list_tools()).tools))
            print((await client.call_tool("navigate", {"url": address})).content[0].text)


asyncio.run(main())
