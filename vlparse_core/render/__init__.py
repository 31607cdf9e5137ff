"""Pictures of a joint parse."""
