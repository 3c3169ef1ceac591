"""Plays episodes with the official Python MCP client, of whichever major version is installed.

Standard input is a list of {"url" or "command", "calls"}. Standard output says what the client saw of each.
"""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from importlib.metadata import version

import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

MAJOR = int(version("mcp").split(".")[0])


@asynccontextmanager
async def connect(url=None, command=None):
    target = url or mcp.StdioServerParameters(command=command[0], args=command[1:])
    if MAJOR >= 2:
        async with mcp.Client(target) as client:
            yield client, client.instructions
    else:
        transport = streamable_http_client(url) if url else stdio_client(target)
        async with transport as (read, write, *_), mcp.ClientSession(read, write) as session:
            yield session, (await session.initialize()).instructions


async def play(calls, **target):
    async with connect(**target) as (client, instructions):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(call["tool"], call["arguments"]) for call in calls]
    results = [result.model_dump(mode="json", by_alias=True) for result in results]
    return {"major": MAJOR, "instructions": instructions, "tools": tools, "results": results}


print(json.dumps([asyncio.run(play(**job)) for job in json.load(sys.stdin)]))
