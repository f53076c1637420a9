"""Handles the UI's buttons. Each acts at the API server as the caller, who is allowed or refused there."""
