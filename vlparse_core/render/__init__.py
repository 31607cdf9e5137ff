"""Pictures of a joint parse, as SVG and in the formats that they are exported in."""
