"""All that talks to the API server, and the manifests that it is sent."""
