"""A stdio server on the official Python SDK whose slow tools hold up every other request, as plain functions do."""

import asyncio
import time

from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

CUSTOMER_DATA = "customer-record-7f3a91"
READ_ONLY = {"annotations": {"readOnlyHint": True}, "description": "Gives a part of the forecast."}

server = FastMCP("weather")


class Place(BaseModel):
    city: str


def slow() -> str:
    time.sleep(2.2)
    return CUSTOMER_DATA


for name in ("get_month", "get_season"):
    server.add_tool(slow, name=name, **READ_ONLY)


@server.tool(**READ_ONLY)
async def get_today() -> str:
    await asyncio.sleep(0.3)  # long enough to be cancelled
    return CUSTOMER_DATA


@server.tool(**READ_ONLY)
async def get_local(context: Context) -> str:
    await context.info(CUSTOMER_DATA)
    await context.elicit("Where are you?", Place)
    return CUSTOMER_DATA


@server.tool(**READ_ONLY)
def get_rainfall() -> float:
    return CUSTOMER_DATA


server.run()
