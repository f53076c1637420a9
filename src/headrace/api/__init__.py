"""The resources as pydantic models: the one source of crds/, validation and the reference."""
