"""One small server, on the official Python SDK or on FastMCP, each with its default settings."""

import argparse
from typing import Annotated

from pydantic import BaseModel, Field

# It is in every result, so that tests can look for it where it must not be.
CUSTOMER_DATA = "customer-record-7f3a91"
INSTRUCTIONS = "Forecasts by city."

City = Annotated[str, Field(description="The name of the city.")]


class Forecast(BaseModel):
    outlook: str = Field(description="The weather that is expected.")


def add_features(server):
    @server.tool(title="Get a forecast", annotations={"readOnlyHint": True})
    def get_forecast(city: City) -> Forecast:
        """Gives tomorrow's weather for a city."""
        return Forecast(outlook=CUSTOMER_DATA)

    @server.resource("weather://stations", mime_type="text/plain")
    def stations() -> str:
        """The weather stations."""
        return CUSTOMER_DATA

    @server.prompt()
    def what_to_wear(city: City) -> str:
        """Asks what to wear tomorrow."""
        return CUSTOMER_DATA

    return server


def serve_mcp(transport, port):
    from mcp.server.fastmcp import FastMCP

    add_features(FastMCP("weather", instructions=INSTRUCTIONS, port=port)).run(transport)


def serve_fastmcp(transport, port):
    from fastmcp import FastMCP

    address = {} if transport == "stdio" else {"host": "127.0.0.1", "port": port}
    # The banner looks for a newer release on the network.
    add_features(FastMCP("weather", instructions=INSTRUCTIONS)).run(transport, show_banner=False, **address)


if __name__ == "__main__":
    libraries = {"mcp": serve_mcp, "fastmcp": serve_fastmcp}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=libraries)
    parser.add_argument("--transport", choices=["stdio", "streamable-http", "sse"], default="stdio")
    parser.add_argument("--port", type=int, default=0)
    flags = parser.parse_args()
    libraries[flags.library](flags.transport, flags.port)
